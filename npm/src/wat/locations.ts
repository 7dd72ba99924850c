// Maps an error in an assembled module to a location in its WAT source. The assembler reports the locations of its own
// errors, but emits no mapping from binary offsets.
import type { Failure } from "../errors.js";
import { iterateSections } from "../sections.js";
import { countCompleteEntries, sectionIds } from "./entries.js";
import { iterateInstructionIndices } from "./instructions.js";
import { getChildLists, iterateTokens, type List, skipString } from "./tokens.js";

export interface TextLocation {
  /** `line` and `column` are one-based. `column` counts UTF-16 code units. */
  line: number;
  column: number;
}

export interface ErrorLocation {
  location?: TextLocation;
  /** The identifier of the function that contains the error. */
  functionName?: string;
}

type ModuleError = Partial<Failure> & { message: string };

/** The section that contains a byte. `byteIndex` is relative to `payload`, and negative in the section's header. */
interface SectionMatch {
  id: number;
  payload: Uint8Array;
  byteIndex: number;
  /** The number of preceding sections with the same `id`. */
  ordinal: number;
}

/** For each kind of list that can be written inline, the keywords of the fields that can contain it. */
const inlineParents: Record<string, string[]> = {
  import: ["func", "table", "memory", "global", "tag"],
  export: ["func", "table", "memory", "global", "tag"],
  elem: ["table"],
  data: ["memory"],
};

export function getTextLocation(source: string, index: number): TextLocation {
  const lines = source.slice(0, index).split(/\r\n?|\n/);
  return { line: lines.length, column: (lines.at(-1) as string).length + 1 };
}

const findChildLists = (source: string, parent: List, keyword: string): List[] =>
  getChildLists(source, parent).filter((child) => child.keyword === keyword);

const isImported = (source: string, field: List): boolean => findChildLists(source, field, "import").length > 0;

function findSection(bytes: Uint8Array, byteIndex: number): SectionMatch | undefined {
  const ids: number[] = [];
  for (const { id, payload } of iterateSections(bytes)) {
    const payloadOffset = payload.byteOffset - bytes.byteOffset;
    if (byteIndex < payloadOffset + payload.length)
      return { id, payload, byteIndex: byteIndex - payloadOffset, ordinal: ids.filter((other) => other === id).length };
    ids.push(id);
  }
  return undefined;
}

/** Returns the lists that the assembler encodes as the entries of the section `keyword`, in order. */
function findEntries(source: string, fields: List[], keyword: string): List[] {
  return fields.flatMap((field) => {
    if (inlineParents[keyword]?.includes(field.keyword)) return findChildLists(source, field, keyword);
    if (keyword === "type" && field.keyword === "rec") return [field];
    return field.keyword === keyword && !isImported(source, field) ? [field] : [];
  });
}

/** Returns the list of each function, by function index. A compact import declares a function for each `item`. */
function findFunctions(source: string, fields: List[]): List[] {
  return fields.flatMap((field) => {
    if (field.keyword !== "import") return field.keyword === "func" ? [field] : [];
    const items = findChildLists(source, field, "item");
    const declaresFunction = (list: List) => findChildLists(source, list, "func").length > 0;
    if (!declaresFunction(field)) return items.filter(declaresFunction);
    return items.length > 0 ? items : [field];
  });
}

/** Returns the first reference type that names the type `typeIndex` by number, in `lists` or nested in them. */
function findTypeReference(source: string, lists: List[], typeIndex: string): List | undefined {
  for (const list of lists) {
    const atoms = list.keyword === "ref" ? [...iterateTokens(source, list.contentIndex).take(2)] : [];
    if (atoms.some(({ text }) => text === typeIndex)) return list;
    const nested = findTypeReference(source, getChildLists(source, list), typeIndex);
    if (nested) return nested;
  }
  return undefined;
}

/**
 * Finds the type that `message` names. A recursion group is validated as a whole, and a signature that is written inline
 * has no field, so the entry's index is not sufficient.
 */
function findInvalidType(source: string, fields: List[], message: string): List | undefined {
  const [, unknownIndex] = /\bunknown type (\d+)/.exec(message) ?? [];
  if (unknownIndex) return findTypeReference(source, fields, unknownIndex);
  const [, subtypeIndex] = /\btype (\d+) cannot extend/.exec(message) ?? [];
  return findEntries(source, fields, "type").flatMap((field) =>
    field.keyword === "rec" ? findChildLists(source, field, "type") : [field],
  )[Number(subtypeIndex)];
}

function findInvalidEntry(source: string, fields: List[], section: SectionMatch, message: string): List | undefined {
  const [keyword] = Object.entries(sectionIds).find(([, id]) => id === section.id) ?? [];
  if (!keyword) return undefined;
  const entries = findEntries(source, fields, keyword);
  if (keyword === "start") return entries[section.ordinal];
  const entry = entries[countCompleteEntries(section.id, section.payload.subarray(0, Math.max(section.byteIndex, 0)))];
  if (keyword !== "type" || entry?.keyword === "type") return entry;
  return findInvalidType(source, fields, message) ?? entry;
}

function locateInFunction(source: string, func: List, instruction = -1): ErrorLocation {
  const index = [...iterateInstructionIndices(source, func)][instruction] ?? func.index;
  const name = iterateTokens(source, func.contentIndex).next().value;
  const isQuoted = name?.text === "$";
  const functionName = isQuoted ? source.slice(name.index, skipString(source, name.index + 2)) : name?.text;
  return {
    location: getTextLocation(source, index),
    functionName: functionName?.startsWith("$") ? functionName : undefined,
  };
}

/** Returns the definition of the core module or nested component that a component's `section` contains. */
function findNestedDefinition(source: string, fields: List[], { id, ordinal }: SectionMatch): List | undefined {
  const keyword = { 1: "module", 4: "component" }[id];
  const definitions = fields.flatMap((field) => {
    if (field.keyword !== "core") return [field];
    const { text = "", index = 0 } = iterateTokens(source, field.contentIndex).next().value ?? {};
    return [{ keyword: text, index: field.index, contentIndex: index + text.length }];
  });
  // An inline import has only its name and type. A module's import field has two names.
  const isDefined = (list: List) =>
    !findChildLists(source, list, "import").some(
      ({ contentIndex }) => [...iterateTokens(source, contentIndex).take(2)].at(-1)?.text === ")",
    );
  return definitions.filter((list) => list.keyword === keyword && isDefined(list))[ordinal];
}

function locateInFields(
  source: string,
  fields: List[],
  bytes: Uint8Array,
  byteIndex: number | undefined,
  error: ModuleError,
): ErrorLocation {
  const section = byteIndex === undefined ? undefined : findSection(bytes, byteIndex);
  const isComponent = bytes[6] === 1;
  if (isComponent) {
    const definition = section && findNestedDefinition(source, fields, section);
    if (!definition) return {};
    return locateInFields(source, getChildLists(source, definition), section.payload, section.byteIndex, error);
  }
  if (error.function !== undefined) {
    const func = findFunctions(source, fields)[error.function];
    return func ? locateInFunction(source, func, error.instruction) : {};
  }
  const entry = section && findInvalidEntry(source, fields, section, error.message);
  return entry ? { location: getTextLocation(source, entry.index) } : {};
}

/** Locates an `error` in `bytes`, which were assembled from `source`: at its instruction, or else at its field. */
export function locateError(source: string, bytes: Uint8Array, error: ModuleError): ErrorLocation {
  if (!error.offset && error.function === undefined) return {};
  const lists = getChildLists(source);
  // The enclosing `(module …)` is optional.
  const root = lists.find(({ keyword }) => keyword === "module" || keyword === "component");
  // For these codes, `offset` is after the rejected value, which may be the end of its entry.
  const isAfterValue = error.code === "invalid" || error.code === "limit";
  const byteIndex = error.offset ? error.offset - Number(isAfterValue) : undefined;
  return locateInFields(source, root ? getChildLists(source, root) : lists, bytes, byteIndex, error);
}
