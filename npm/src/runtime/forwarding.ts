// Emscripten's `addFunction` assigns a type to a JavaScript function by compiling a module that only imports and
// exports it. Such a module has no code to translate, so it is parsed here.
import { iterateSections } from "../sections.js";
import type { EncodedType, Translation } from "./translation.js";

const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const [typeSection, importSection, exportSection] = [1, 2, 7];
/** The prefix of a type section with one function type. */
const typeSectionPrefix = [1, 0x60];
/** The payloads that import the function `e.f` with type 0, and export it as `f`. */
const importSectionPayload = [1, 1, 0x65, 1, 0x66, 0, 0];
const exportSectionPayload = [1, 1, 0x66, 0, 0];
const valueTypes: Record<number, EncodedType> = {
  127: "i32",
  126: "i64",
  125: "f32",
  124: "f64",
  111: ["extern", true],
};

const startsWith = (bytes: Uint8Array | undefined, prefix: number[]): boolean =>
  prefix.every((byte, index) => bytes?.[index] === byte);

/**
 * Removes and returns a vector of types from the start of `bytes`. Emscripten encodes its length in one or two bytes.
 */
function takeTypes(bytes: number[]): (EncodedType | undefined)[] {
  const low = bytes.shift() ?? 0;
  const length = low < 0x80 ? low : (low & 0x7f) | ((bytes.shift() ?? 0) << 7);
  return Array.from({ length }, () => valueTypes[bytes.shift() ?? 0]);
}

export function readForwardingModule(bytes: Uint8Array): Translation | undefined {
  if (!startsWith(bytes, header)) return undefined;
  const sections = [...iterateSections(bytes)];
  if (sections.map(({ id }) => id).join() !== [typeSection, importSection, exportSection].join()) return undefined;
  const [types, imports, exports] = sections.map(({ payload }) => payload);
  if (
    !startsWith(types, typeSectionPrefix) ||
    !startsWith(imports, importSectionPayload) ||
    !startsWith(exports, exportSectionPayload)
  )
    return undefined;
  const rest = [...(types as Uint8Array).subarray(typeSectionPrefix.length)];
  const signature = [takeTypes(rest), takeTypes(rest)];
  if (rest.length > 0 || signature.flat().includes(undefined)) return undefined;
  return {
    whittle: 1,
    source: "",
    types: [signature as Translation["types"][number]],
    imports: [["e", "f", "function", 0]],
    exports: [["f", "function"]],
    customSections: [],
    link: (_, { values }) => values,
  };
}
