// The wasm-opt options that have no Whittle equivalent. Each is ignored, mapped to a policy field, or rejected.
import type { Option } from "./arguments.js";
import { path } from "./builtins.js";
import { ExitError } from "./exit.js";
import { createPolicyAppender, type Settings } from "./settings.js";

/** The Binaryen release that this option list is taken from. */
export const wasmOptVersion = 134;

export const isInvokedAsWasmOpt = (): boolean => path.parse(process.argv[1] ?? "").name === "wasm-opt";

/** wasm-opt's feature flags. They are ignored, since Whittle accepts all features and introduces none. */
export const featureOptions = /^(--enable-.+|--disable-.+|--(mvp|all|detect)-features|-mvp|-all)$/;

/** Option names by category. A name without a leading dash gets the prefix "--". */
const groups = {
  optimizations: `abstract-type-refining avoid-reinterprets cfp cfp-reftest coalesce-locals coalesce-locals-learning
    code-folding code-pushing const-hoisting constant-arrays-to-data constraint-analysis dae dae-optimizing dae2 dce dfo
    directize discard-global-effects duplicate-function-elimination duplicate-import-elimination flatten
    generate-global-effects generate-stack-ir global-refining gsi gsi-desc-cast gto gufa gufa-cast-all gufa-optimizing
    heap-store-optimization heap2local inline-main inlining inlining-optimizing licm limit-segments local-cse
    local-subtyping mark-noreturn memory-packing merge-blocks merge-j2cl-itables merge-locals merge-similar-functions
    minimize-rec-groups monomorphize monomorphize-always multi-heap2local name-types no-stack-ir once-reduction
    optimize-added-constants optimize-added-constants-propagate optimize-casts optimize-for-js optimize-instructions
    optimize-j2cl optimize-noreturn optimize-stack-ir pick-load-signs post-emscripten precompute precompute-propagate
    propagate-debug-locs propagate-globals-globally relax-nullability remove-empty-function-exports remove-unused-brs
    remove-unused-module-elements remove-unused-names remove-unused-nonfunction-module-elements remove-unused-types
    reorder-functions reorder-functions-by-name reorder-globals reorder-locals reorder-types rereloop roundtrip rse
    signature-pruning signature-refining simplify-globals simplify-globals-optimizing simplify-locals
    simplify-locals-nonesting simplify-locals-nostructure simplify-locals-notee simplify-locals-notee-nostructure ssa
    ssa-nomerge string-gathering strip-refining-casts strip-toolchain-annotations tail-call tuple-optimization
    type-finalizing type-generalizing type-merging type-refining type-refining-gufa type-ssa type-unfinalizing
    unsubtyping untee vacuum`,
  assumptions: `fast-math -ffm ignore-implicit-traps -iit inline-functions-with-loops -ifwl low-memory-unused -lmu
    zero-filled-memory -uim no-validation -n emit-target-features expect-later-toolchain-opts`,
  parameters: `optimize-level -ol shrink-level -s always-inline-max-function-size -aimfs flexible-inline-max-function-size
    -fimfs one-caller-inline-max-function-size -ocimfs inline-max-combined-binary-size -imcbs partial-inlining-ifs -pii
    skip-pass -sp pass-arg -pa no-partial-inline`,
  transformations: `alignment-lowering asyncify dealign denan enclose-world extract-function extract-function-index fpcast-emu
    generate-dyncalls generate-i64-dyncalls i64-to-i32-lowering instrument-branch-hints instrument-locals
    instrument-memory intrinsic-lowering legalize-and-prune-js-interface legalize-js-interface log-execution
    make-shared-objects mark-js-called memory64-lowering minify-imports minify-imports-and-exports
    minify-imports-and-exports-and-modules multi-memory-lowering multi-memory-lowering-with-bounds-checks
    preserve-type-order remove-exports remove-imports remove-memory remove-memory-init remove-non-js-ops
    remove-relaxed-simd safe-heap separate-data-segments set-globals spill-pointers stack-check string-lowering strip-eh
    stub-unsupported-js table64-lowering trace-calls`,
  printing: `dwarfdump func-metrics metrics nm print print-boundary print-call-graph print-features print-full
    print-minified print-stack-ir souperify souperify-single-use`,
  // These passes convert string imports to instructions and back. Whittle preserves the imports.
  strings: "string-lifting string-lowering-magic-imports string-lowering-magic-imports-assert",
  fuzzing: `emit-spec-wrapper emit-wasm2c-wrapper -esw extra-fuzz-command -efc fuzz-against-js fuzz-exec -fe
    fuzz-exec-before -feh fuzz-exec-second fuzz-hang-limit fuzz-import fuzz-no-invokes fuzz-passes -fp
    fuzz-preserve-imports-exports initial-fuzz -if no-fuzz-memory no-fuzz-oob translate-to-fuzz -ttf`,
};

const parseOptionNames = (group: string): string[] => group.split(/\s+/).map((name) => name.replace(/^(?!-)/, "--"));

function createRejectedOptions(group: string, reason: string): Option<Settings>[] {
  return parseOptionNames(group).map((name) => ({
    names: [name],
    mayHaveValue: true,
    applyOption() {
      throw new ExitError("usage", `${name} ${reason}`);
    },
  }));
}

const createLoweringOption = (name: string, value: string): Option<Settings> => ({
  names: [name],
  applyOption: createPolicyAppender("lower", () => [value]),
});

export const wasmOptOptions: Option<Settings>[] = [
  { names: parseOptionNames(`${groups.optimizations} ${groups.strings}`), mayHaveValue: true, applyOption() {} },
  { names: [...parseOptionNames(groups.assumptions), "-d"], applyOption() {} },
  {
    names: ["--symbolmap", "--print-function-map"],
    mayHaveValue: true,
    applyOption: (settings: Settings, file: string) => Object.assign(settings, { symbolMap: file || "-" }),
  },
  { names: parseOptionNames(groups.parameters), value: "VALUE", applyOption() {} },
  createLoweringOption("--signext-lowering", "sign-ext"),
  createLoweringOption("--llvm-nontrapping-fptoint-lowering", "nontrapping-fptoint"),
  createLoweringOption("--llvm-memory-copy-fill-lowering", "bulk-memory"),
  ...parseOptionNames("emit-exnref experimental-new-eh translate-to-exnref translate-to-new-eh").map((name) =>
    createLoweringOption(name, "legacy-exceptions"),
  ),
  ...createRejectedOptions(
    groups.transformations,
    "asks for a change to the module's behaviour or interface, and Whittle only optimizes; run wasm-opt for that first",
  ),
  ...createRejectedOptions(groups.printing, "asks wasm-opt to print; use whittle inspect, -S or --symbol-map"),
  ...createRejectedOptions(groups.fuzzing, "is an option of wasm-opt's fuzzer; run wasm-opt for that"),
].map((option) => ({ ...option, isNeverSuggested: true }));
