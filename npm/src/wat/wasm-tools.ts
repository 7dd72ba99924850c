// The command's bundle uses this module instead of `@bytecodealliance/jco-transpile/wasm-tools` (scripts/bundle.ts).
// That entry point mounts the host's file system, and loads its WebAssembly files from another directory. These
// bindings of the same component mount nothing, and load the files from their script's directory.
import { $init, tools } from "../../../node_modules/@bytecodealliance/jco-transpile/vendor/wasm-tools.js";

export async function parse(text: string): Promise<Uint8Array> {
  await $init;
  return tools.parse(text);
}

export async function print(module: Uint8Array): Promise<string> {
  await $init;
  return tools.print(module);
}
