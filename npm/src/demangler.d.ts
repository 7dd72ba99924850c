// The package's entry point imports WebAssembly as an ES module, which only bundlers and recent hosts support.
declare module "gecko-profiler-demangle/index_bg.js" {
  export function demangle_any(name: string): string;
  export function __wbg_set_wasm(exports: WebAssembly.Exports): void;
}
