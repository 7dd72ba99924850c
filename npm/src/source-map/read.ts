// Validates a source map, and decodes it to one list of segments.
import { decodeRangeMappings } from "@jridgewell/sourcemap-codec";
import { getErrorMessage, WhittleError } from "../errors.js";
import type { IndexMap, SourceMap } from "../policy.js";
import { decodeMappings, field, type Segments, segmentSize } from "./mappings.js";

function rejectSourceMap(reason: string): never {
  throw new WhittleError({ code: "policy", message: `the source map ${reason}` });
}

function parseJson(text: string): unknown {
  try {
    // Strips a byte order mark, and the prefix that servers may add to prevent cross-site script inclusion.
    return JSON.parse(text.replace(/^\uFEFF?(\)\]\}'.*)?/, ""));
  } catch (error) {
    return rejectSourceMap(`is not JSON: ${getErrorMessage(error)}`);
  }
}

export interface DecodedMap {
  map: SourceMap;
  /** The segments, sorted by offset. */
  segments: Segments;
  /** The indices of the range segments, in which each byte maps to a separate column. */
  ranges: Set<number>;
}

function decodeSegments({ mappings, sources }: SourceMap): Segments {
  const [firstLine = ""] = mappings.split(";", 1);
  const segments = decodeMappings(firstLine) ?? rejectSourceMap('has "mappings" that are malformed or truncated');
  for (let index = field.source; index < segments.length; index += segmentSize) {
    const source = segments[index] as number;
    if (source < 0 || source >= sources.length)
      rejectSourceMap(`has source index ${source}, and "sources" has length ${sources.length}`);
  }
  return segments;
}

function decodeRanges({ rangeMappings }: { rangeMappings?: unknown }): DecodedMap["ranges"] {
  const [indices = []] = typeof rangeMappings === "string" ? decodeRangeMappings(rangeMappings) : [];
  return new Set(indices);
}

function decodeMap(map: Partial<SourceMap> | null): DecodedMap {
  if (map?.version !== 3 || typeof map.mappings !== "string" || !Array.isArray(map.sources))
    rejectSourceMap('must be of version 3, with "sources" and "mappings"');
  if (/;[^;]/.test(map.mappings)) rejectSourceMap("has several lines, so it is not a WebAssembly module's");
  if (/[^A-Za-z0-9+/,;]/.test(map.mappings)) rejectSourceMap('has "mappings" that are not base64');
  return { map: map as SourceMap, segments: decodeSegments(map as SourceMap), ranges: decodeRanges(map as object) };
}

type FullMap = SourceMap & { names: string[]; sourcesContent: (string | null)[]; ignoreList: number[] };

/** Merges `sections` into one map with all their sources and names. */
function flattenIndexMap({ sections, ...fields }: IndexMap): DecodedMap {
  const map: FullMap = { ...fields, sources: [], sourcesContent: [], names: [], ignoreList: [], mappings: "" };
  const segments: number[] = [];
  const ranges = new Set<number>();
  let previousColumn = 0;
  for (const section of sections) {
    const { line, column = NaN } = section?.offset ?? {};
    if (line !== 0) rejectSourceMap("has several lines, so it is not a WebAssembly module's");
    if (!(column >= previousColumn)) rejectSourceMap('has "sections" that are out of order');
    previousColumn = column;
    const part = decodeMap(section.map);
    // Discard the previous section's segments at or after `column`.
    while ((segments.at(-segmentSize) as number) >= column) {
      segments.length -= segmentSize;
      ranges.delete(segments.length / segmentSize);
    }
    segments.push(column, NaN, NaN, NaN, NaN);
    for (const index of part.ranges) ranges.add(segments.length / segmentSize + index);
    const shifts = [column, map.sources.length, 0, 0, map.names.length];
    part.segments.forEach((value, index) => void segments.push(value + (shifts[index % segmentSize] as number)));

    const {
      sources,
      sourcesContent,
      sourceRoot = "",
      names = [],
      ignoreList = [],
    } = part.map as Partial<FullMap> & SourceMap;
    for (const index of ignoreList) map.ignoreList.push(map.sources.length + index);
    for (const [index, source] of sources.entries()) {
      map.sources.push(source && sourceRoot.replace(/[^/]$/, "$&/") + source);
      map.sourcesContent.push(sourcesContent?.[index] ?? null);
    }
    for (const name of names) map.names.push(name);
  }
  return { map, segments: Float64Array.from(segments), ranges };
}

export function readSourceMap(input: SourceMap | IndexMap | string): DecodedMap {
  const map = (typeof input === "string" ? parseJson(input) : input) as Partial<SourceMap & IndexMap> | null;
  const isIndex = map?.version === 3 && Array.isArray(map.sections) && !map.mappings;
  return isIndex ? flattenIndexMap(map as IndexMap) : decodeMap(map);
}
