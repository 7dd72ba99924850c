// Reduces MDN's compatibility data to the table of npm/src/engines.ts.

import compatData from "@mdn/browser-compat-data" with { type: "json" };
import type { BrowserName, Identifier } from "@mdn/browser-compat-data";

const { browsers, webassembly } = compatData;

/** Maps engine names of esbuild, or else of Browserslist, to MDN's browser names. */
const engines = {
  chrome: "chrome",
  edge: "edge",
  firefox: "firefox",
  safari: "safari",
  ios: "safari_ios",
  opera: "opera",
  node: "nodejs",
  deno: "deno",
  and_chr: "chrome_android",
  and_ff: "firefox_android",
  android: "webview_android",
  samsung: "samsunginternet_android",
  op_mob: "opera_android",
} as const;

/** Maps Whittle's feature names to MDN's. `mvp` is WebAssembly 1.0. */
const features = {
  mvp: "api",
  "mutable-globals": "api.Global",
  "sign-ext": "sign-extension-operations",
  "nontrapping-fptoint": "non-trapping-float-to-int-conversions",
  "multi-value": "multi-value",
  "bulk-memory": "bulk-memory-operations",
  "reference-types": "reference-types",
  simd: "fixed-width-SIMD",
  "relaxed-simd": "relaxed-SIMD",
  "tail-call": "tail-calls",
  "extended-const": "extended-constant-expressions",
  "multi-memory": "multiMemory",
  memory64: "memory64",
  "function-references": "typedFunctionReferences",
  gc: "garbage-collection",
  exceptions: "exceptionsFinal",
  "legacy-exceptions": "exception-handling",
  threads: "threads-and-atomics",
  "wide-arithmetic": "wideArithmetic",
  "compact-imports": "",
  "custom-page-sizes": "",
  "bigint-integration": "BigInt-to-i64-integration",
  "js-string-builtins": "jsStringBuiltins",
};

/**
 * Overrides for minimum versions that are incorrect in MDN's data, or when derived from a runtime's V8 version.
 *
 * The table still differs from features.json in github.com/WebAssembly/website in these entries:
 * - multi-value in Chrome 86, not 85: V8's src/wasm/wasm-feature-flags.h says "Shipped in v8.6".
 * - sign-ext and mutable-globals in Chrome 69 and Node 11, not 74 and 12: Node 11.4, with V8 7.0, compiles both.
 * - js-string-builtins in Node 24: Node 24.3 links them without a flag.
 * - threads in Safari 15.2, not 14.1: shared memory needs the cross-origin isolation that "New WebKit Features in
 *   Safari 15.2" introduces.
 * - bigint-integration in Safari 14.1, not 15: a note in features.json says that 15 only adds BigInt64Array.
 * - mutable-globals in Firefox 62, not 61, and bigint-integration in Deno 1.2, not 1.1.2: the later version is safe.
 */
const corrections: Partial<Record<string, Partial<Record<string, string>>>> = {
  // Safari 15.0 enabled these three features by default. See github.com/WebAssembly/website/pull/250.
  "reference-types": { safari: "15", ios: "15" },
  "bulk-memory": { safari: "15", ios: "15" },
  "nontrapping-fptoint": { safari: "15", ios: "15" },
  // Backported by github.com/nodejs/node/pull/62567. Node 24.14.1 rejects `try_table`.
  exceptions: { node: "24.15" },
  // Chrome set the flag itself until V8 9.1 made it the default (src/wasm/wasm-feature-flags.h). Node 15.14 rejects
  // atomic instructions.
  threads: { node: "16.4", deno: "1.9" },
  // From features.json. MDN gives one V8 version for a whole minor release of Deno, so the later version is safe.
  "multi-value": { deno: "1.3.2" },
  "legacy-exceptions": { deno: "1.16" },
};

/**
 * Returns the first release of `browser` that fully supports the feature at `path` without a flag, "" if none does, or
 * undefined if MDN has no data.
 */
function getListedVersion(path: string, browser: BrowserName): string | undefined {
  const entry = path.split(".").reduce<Identifier | undefined>((parent, name) => parent?.[name], webassembly);
  const statements = entry?.__compat?.support[browser];
  if (!statements) return undefined;
  const full = [statements]
    .flat()
    .find((statement) => !statement.flags && !statement.partial_implementation && !statement.version_removed);
  return /^≤?(\d[\d.]*)$/.exec(String(full?.version_added))?.[1] ?? "";
}

/**
 * Returns the first release of `runtime` with the V8 of `chromeVersion`; Chrome 124 has V8 12.4. MDN lists few features
 * for Node and Deno, but lists the V8 version of each release.
 */
function findFirstReleaseWithV8(chromeVersion: string, runtime: BrowserName): string {
  const releases = Object.entries(browsers[runtime].releases)
    .filter(
      ([, { engine, engine_version: v8 }]) => engine === "V8" && Math.round(10 * Number(v8)) >= Number(chromeVersion),
    )
    .map(([version]) => version);
  return (chromeVersion && releases.sort((left, right) => left.localeCompare(right, "en", { numeric: true }))[0]) || "";
}

export function createEngineVersionTable() {
  const rows = Object.entries(features).map(([name, path]) => {
    const versions = Object.entries(engines).map(
      ([engine, browser]) =>
        corrections[name]?.[engine] ??
        getListedVersion(path, browser) ??
        findFirstReleaseWithV8(getListedVersion(path, "chrome") ?? "", browser),
    );
    return [name, versions.map((version) => version.replace(/(\.0)+$/, "")).join()];
  });
  return { engines: Object.keys(engines), features: Object.fromEntries(rows) };
}
