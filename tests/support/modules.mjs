// Modules for the tests to optimize.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@bytecodealliance/jco";
import { EMCC_FLAGS } from "./emcc.mjs";
import { createDirectory, root } from "./installed.mjs";

export const assembleWat = async (text) => new Uint8Array(await parse(text));

/**
 * Creates a module whose `answer()` returns `value`, with removable names and dead code, and `padding` bytes of live
 * data.
 */
export function createAnswerModule(value, padding = 0) {
  const data = Array.from({ length: padding }, (_, i) => String.fromCharCode(97 + ((i * i + value) % 26))).join("");
  return assembleWat(`(module
    (memory (export "memory") 1)
    (data (i32.const 0) "${data}")
    (func $unused (result i32) (i32.mul (i32.load (i32.const 8)) (i32.const 12345)))
    (func $answer (export "answer") (result i32) (i32.add (i32.const ${value - 2}) (i32.const 2))))`);
}

export function instantiateExports(bytes, imports = {}) {
  return new WebAssembly.Instance(new WebAssembly.Module(bytes), imports).exports;
}

export function getCustomSection(bytes, name) {
  const [section] = WebAssembly.Module.customSections(new WebAssembly.Module(bytes), name);
  return section && Buffer.from(section);
}

export const encodeLeb = (value) => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...encodeLeb(value >>> 7)]);

export function appendCustomSection(bytes, name, payload = []) {
  const body = [...encodeLeb(name.length), ...Buffer.from(name), ...Buffer.from(payload)];
  return Uint8Array.from([...bytes, 0, ...encodeLeb(body.length), ...body]);
}

/** Creates a module that uses the stack-switching proposal, which Whittle does not support. */
export const createUnsupportedModule = () => assembleWat("(module (type $f (func)) (type (cont $f)))");

/** Returns the directory of a published wasm-pack build (1 MB) for the `target` "web" or "bundler". */
export const getWasmPackDirectory = (target) => join(root, "node_modules/brotli-wasm", `pkg.${target}`);
export const readLargeModule = () => readFileSync(join(getWasmPackDirectory("web"), "brotli_wasm_bg.wasm"));

/** Compiles a C file of fixtures/ with Emscripten, and returns the output's path. */
export function compileC(name, ...flags) {
  const output = join(createDirectory(), name.replace(/\.c$/, ".wasm"));
  const source = join(import.meta.dirname, "fixtures", name);
  execFileSync("emcc", [source, ...EMCC_FLAGS, ...flags, "-o", output], {
    stdio: "pipe",
  });
  return output;
}
