// Generates the input files of all interfaces from one module, so that they process the same code.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { print } from "@bytecodealliance/jco";
import { encode } from "@jridgewell/sourcemap-codec";
import { inspect } from "../npm/dist/index.js";
import { temporaryDirectory } from "./measure.mjs";
import { appendDwarf, encodeLeb128 } from "./synthetic-dwarf.mjs";

/** @typedef {import("../npm/src/inspection.js").FunctionSize} FunctionSize */

const BYTES_PER_SEGMENT = 8;
const COMPONENT_HEADER = [0, 0x61, 0x73, 0x6d, 0x0d, 0, 1, 0];
const CORE_MODULE_SECTION = 1;
const PAGE = '<!doctype html><script type="module">fetch(new URL("./module.wasm", import.meta.url));</script>';

/**
 * Generates a synthetic source map: one source per function, and one line per `BYTES_PER_SEGMENT` bytes.
 * @param {FunctionSize[]} functions
 */
function createSourceMap(functions) {
  /** @type {import("@jridgewell/sourcemap-codec").SourceMapSegment[]} */
  const segments = [];
  for (const [source, { offset, size }] of functions.entries()) {
    for (let line = 0; line * BYTES_PER_SEGMENT < size; line++)
      segments.push([offset + line * BYTES_PER_SEGMENT, source, line, line % 40]);
  }
  const sources = functions.map(({ index }) => `${index}.c`);
  return JSON.stringify({ version: 3, sources, names: [], mappings: encode([segments]) });
}

/** @param {Uint8Array} module */
const wrapInComponent = (module) =>
  Buffer.concat([Uint8Array.of(...COMPONENT_HEADER, CORE_MODULE_SECTION, ...encodeLeb128(module.length)), module]);

/**
 * @param {string} path Path of the module.
 * @returns {Promise<string>} The input directory for interface-jobs.mjs.
 */
export async function writeInputs(path) {
  const module = readFileSync(path);
  /** @type {{ functions: FunctionSize[] }} */
  const { functions } = await inspect(module);
  const largest = functions.reduce((best, candidate) => (candidate.size > best.size ? candidate : best));
  const files = {
    "module.wasm": module,
    "module.wasm.map": createSourceMap(functions),
    "component.wasm": wrapInComponent(module),
    "module.wat": await print(module),
    "dwarf.wasm": appendDwarf(module, functions),
    "symbols.txt": functions.map(({ index }) => `${index}:f${index}\n`).join(""),
    "copy.wasm": module,
    "base64.js": `WebAssembly.compile(Uint8Array.fromBase64("${module.toString("base64")}"));`,
    "main.js": 'fetch(new URL("./module.wasm", import.meta.url));',
    "function.txt": String(largest.index),
    "index.html": PAGE,
  };
  const inputDirectory = mkdtempSync(join(temporaryDirectory, "inputs-"));
  for (const [name, contents] of Object.entries(files)) writeFileSync(join(inputDirectory, name), contents);
  return inputDirectory;
}
