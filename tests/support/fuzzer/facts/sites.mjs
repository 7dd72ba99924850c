// The package is loaded lazily, so that the other modes can run a native build without it.
export const loadPackage = () => import("../../../../npm/dist/index.js");

export const countImportedFunctions = (bytes) =>
  WebAssembly.Module.imports(new WebAssembly.Module(bytes)).filter(({ kind }) => kind === "function").length;

/** Returns the `text` and `site` of each instruction of the function `index`. Requires minimal LEB128 encodings. */
export async function listInstructions(bytes, index) {
  const { lines, offsets } = await (await loadPackage()).disassemble(bytes, index);
  const instructions = lines
    .map((line, i) => ({ text: line.trim(), at: offsets[i] }))
    .filter(({ text, at }) => at >= 0 && !/^[()]/.test(text));
  return instructions.map(({ text, at }) => ({ text, site: { function: index, offset: at - instructions[0].at } }));
}
