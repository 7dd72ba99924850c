// Detects a module's features from the text that wasm-tools prints, independently of Whittle.
import { addPrerequisites } from "./generator/module.mjs";

const VALUE_TYPE = String.raw`(?:\w+|\(ref [^)]+\))`;
const createMultipleMatcher = (pattern) => (text) => (text.match(pattern) ?? []).length > 1;
const createMatcher = (pattern) => (text) => pattern.test(text);

const MULTI_VALUE = new RegExp(
  String.raw`\(result ${VALUE_TYPE} |^ +(block|loop|if|try|try_table) .*\((param|type) `,
  "m",
);
const EXTENDED_CONSTANT = /^ {2}\((global|data|elem) .*i(32|64)\.(add|sub|mul)/m;

const FEATURE_DETECTORS = {
  "sign-ext": createMatcher(/i(32|64)\.extend(8|16|32)_s/),
  "nontrapping-fptoint": createMatcher(/i(32|64)\.trunc_sat/),
  "multi-value": createMatcher(MULTI_VALUE),
  "bulk-memory": createMatcher(
    /memory\.(copy|fill|init)|data\.drop|table\.(copy|init)|elem\.drop|\(data \(;\d+;\) "|\(elem \(;\d+;\) func/,
  ),
  "reference-types": (text) =>
    /\bref\.|externref|table\.(get|set|size|grow|fill)|select \(result|\) declare |\((param|result|local|global) .*funcref/.test(
      text,
    ) || createMultipleMatcher(/\(table \(;/g)(text),
  simd: createMatcher(/v128|[if]\d+x\d+\./),
  "relaxed-simd": createMatcher(/\.relaxed_/),
  "tail-calls": createMatcher(/return_call/),
  "extended-constants": createMatcher(EXTENDED_CONSTANT),
  "multiple-memories": createMultipleMatcher(/\(memory \(;/g),
  memory64: createMatcher(/\((memory|table) \(;\d+;\) i64/),
  // This proposal also introduced table initializers.
  "typed-references": createMatcher(
    /\(ref |call_ref|ref\.as_non_null|br_on_(non_)?null|ref\.null \d|^ {2}\(table .*ref (ref\.|global\.get)/m,
  ),
  gc: createMatcher(
    /\((struct|array|rec|sub)\b|(any|eq|i31|struct|array|null|nullfunc|nullextern)ref|ref\.(test|cast|eq|i31)|ref\.null (any|eq|i31|struct|array|none|nofunc|noextern)|br_on_cast|convert_(any|extern)/,
  ),
  exceptions: createMatcher(/try_table|throw_ref|exnref|ref\.null (no)?exn|\(ref (no)?exn/),
  "legacy-exceptions": createMatcher(/^ +(try|rethrow)\b/m),
  threads: createMatcher(/atomic\.| shared\)/),
};

const LOWERING_REPLACEMENTS = {
  "legacy-exceptions": { from: "legacy-exceptions", to: ["exceptions", "multi-value", "reference-types"] },
  "extended-const": { from: "extended-constants", to: ["bulk-memory"] },
};

/** Returns the features that `output` uses and `input` does not. Both are WAT without names. */
export function findNewFeatures(input, output, lower = []) {
  const detectFeatures = (text) => Object.keys(FEATURE_DETECTORS).filter((name) => FEATURE_DETECTORS[name](text));
  const replacements = lower.flatMap((name) =>
    name in LOWERING_REPLACEMENTS && FEATURE_DETECTORS[LOWERING_REPLACEMENTS[name].from](input)
      ? LOWERING_REPLACEMENTS[name].to
      : [],
  );
  const allowed = addPrerequisites([...detectFeatures(input), ...replacements]);
  return detectFeatures(output).filter((name) => !allowed.has(name));
}

/** For each value of `lower`, a pattern that must not match the output. */
export const LOWERED_PATTERNS = {
  js: /^ +(i64\.(mul|div_[su]|rem_[su])|i(32|64)\.(rotl|rotr|ctz|popcnt)|f(32|64)\.(nearest|trunc|copysign)|f(32|64)\.(load|store) .*align=\d)$/m,
  "sign-ext": /i(32|64)\.extend(8|16|32)_s/,
  "nontrapping-fptoint": /i(32|64)\.trunc_sat\w+/,
  "bulk-memory": /^ +memory\.(copy|fill|init)/m,
  simd: /v128|[if]\d+x\d+\.\w+/,
  "relaxed-simd": /\.relaxed_\w+/,
  "wide-arithmetic": /i64\.(add128|sub128|mul_wide)/,
  "multi-value": MULTI_VALUE,
  "tail-call": /return_call\w*/,
  "extended-const": EXTENDED_CONSTANT,
  "legacy-exceptions": /^ +(try|rethrow)\b/m,
};
