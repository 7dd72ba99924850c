// Builds the output's source map from the input's map and the origin of each instruction.
import type { SourceMap } from "../policy.js";
import { computeDebugId } from "./debug-id.js";
import { field, MappingsWriter, type Segments, segmentSize } from "./mappings.js";
import type { DecodedMap } from "./read.js";

/** Proposed and vendor-specific fields that contain input offsets, and so are invalid for the output. */
const positionalFields = [
  "rangeMappings",
  "scopes",
  "ranges",
  "generatedRanges",
  "sections",
  "x_facebook_offsets",
  "x_hermes_function_offsets",
];
const debugIdFields = ["debugId", "debug_id"];

const noSegment = -1;
const noOrigin = 2 ** 32 - 1;
/** Must equal `Origins::kFirstDerived` in core/wasm/origins.h. */
const firstDerivedOrigin = 2 ** 31;

/** The index of the last of the sorted segments that starts at or before `offset`, or `noSegment`. */
function findSegmentIndex(segments: Segments, offset: number): number {
  let low = 0;
  let high = segments.length / segmentSize;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((segments[middle * segmentSize] as number) <= offset) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Returns a function that maps an origin to its input offset, or to `noOrigin` if it covers several source lines. */
function createOriginResolver(segments: Segments, alternatives: Uint32Array): (origin: number) => number {
  const offsets = new Uint32Array(alternatives.length / 2);
  const resolveOrigin = (origin: number): number =>
    origin < firstDerivedOrigin ? origin : (offsets[origin - firstDerivedOrigin] ?? noOrigin);
  const getSourceLine = (offset: number): string => {
    const start = findSegmentIndex(segments, offset) * segmentSize;
    return offset === noOrigin ? "" : `${segments[start + field.source]}:${segments[start + field.line]}`;
  };
  for (let index = 0; index < offsets.length; index++) {
    const first = resolveOrigin(alternatives[2 * index] as number);
    const second = resolveOrigin(alternatives[2 * index + 1] as number);
    offsets[index] = first === second || getSourceLine(first) === getSourceLine(second) ? first : noOrigin;
  }
  return resolveOrigin;
}

function rewriteMappings({ segments, ranges }: DecodedMap, { origins: offsets, alternatives }: Optimization): string {
  const resolveOrigin = createOriginResolver(segments, alternatives);
  const writer = new MappingsWriter();
  const segment = new Float64Array(segmentSize);
  /** The index of the input segment that the last written segment copies, if any. */
  let previous: number | undefined = noSegment;
  for (let i = 0; i < offsets.length; i += 2) {
    const origin = resolveOrigin(offsets[i + 1] as number);
    const index = origin === noOrigin ? noSegment : findSegmentIndex(segments, origin);
    const start = index * segmentSize;
    const isRange = ranges.has(index) && !Number.isNaN(segments[start + field.source]);
    const rangeOffset = isRange ? origin - (segments[start] as number) : 0;
    if (index === previous && rangeOffset === 0) continue;

    for (let fieldIndex = 0; fieldIndex < segmentSize; fieldIndex++)
      segment[fieldIndex] = index === noSegment ? NaN : (segments[start + fieldIndex] as number);
    segment[field.offset] = offsets[i] as number;
    // A range segment is replaced by a plain segment for this byte.
    if (rangeOffset > 0) {
      segment[field.column] = (segment[field.column] as number) + rangeOffset;
      segment[field.name] = NaN;
    }
    writer.addSegment(segment);
    previous = rangeOffset > 0 ? undefined : index;
  }
  return writer.toString();
}

export interface Optimization {
  input: Uint8Array;
  output: Uint8Array;
  /**
   * For each instruction of the output, its offset and then its origin: an offset in the input, or the id of a derived
   * origin.
   */
  origins: Uint32Array;
  /** For each derived origin, the pair of earlier origins that it merges. */
  alternatives: Uint32Array;
}

export function rewriteSourceMap(decoded: DecodedMap, optimization: Optimization): SourceMap {
  const { input, output } = optimization;
  const fields = Object.entries(decoded.map)
    .filter(([name]) => !positionalFields.includes(name))
    .map(([name, value]) => [name, debugIdFields.includes(name) ? computeDebugId(output, input, value) : value]);
  return { ...Object.fromEntries(fields), mappings: rewriteMappings(decoded, optimization) };
}
