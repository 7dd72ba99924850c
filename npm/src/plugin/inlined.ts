// Optimizes modules that are embedded in a script as base64.
import { findSkipReasons, type SkipReason } from "./bare-base64.js";
import { splitQuery } from "./paths.js";
import type { Session, Warn } from "./session.js";
import { minModuleBytes, skipReasons } from "./skip-reasons.js";
import { type Replacement, replaceAll, type TransformResult } from "./source.js";
import type { SourceMapMode } from "./source-map-settings.js";
import type { ModuleStatusTable } from "./status-table.js";

/** Matches the base64 of the magic number, or the decoder of Emscripten's binary string encoding. */
export const inlinedModulePattern = /AGFzbQ|binaryDecode\(/;

const literal = /(["'`])(data:application\/(?:wasm|octet-stream);base64,)?(AGFzbQ[\w+/=-]+)\1(\s*\+)?/g;
const base64Module = /AGFzbQ[A-Za-z0-9+/]+=*/g;
const rawLiteral = /binaryDecode\(\s*["'](\0|\\0|\\x00|\\u0000)asm/;
/** Size of the module header in bytes. A string of at most this size is a magic number constant. */
const headerSize = 8;

interface Script {
  session: Session;
  file: string;
  warn: Warn;
  /** Keyed by each base64 module that has no data URL prefix. */
  skipReasonsByBase64: Map<string, SkipReason | undefined>;
}

async function optimizeBareBase64(script: Script, original: Uint8Array, base64: string): Promise<Uint8Array> {
  const { session, file, warn } = script;
  const skipReason = script.skipReasonsByBase64.get(base64);
  if (skipReason && !(skipReason.isHeuristic && session.isExplicitlyIncluded(file))) {
    const hint = skipReason.isHeuristic ? '; to optimize it anyway, list the script and "**/*.wasm" in "include"' : "";
    return session.skipModule(file, original, skipReason.reason + hint);
  }
  // The string may be only the prefix of a module, and the policy may be intended for another module. If the module is
  // skipped and emitted, `checkOutput` still checks it against the target.
  return session.processModule(file, original, warn, { skipsOnError: true });
}

async function optimizeLiteral(script: Script, match: RegExpExecArray): Promise<Replacement | undefined> {
  const { session, file, warn } = script;
  const { 1: quote = "", 2: prefix = "", 3: base64 = "", 4: isContinued, index } = match;
  const original = Buffer.from(base64, "base64");
  if (original.length <= headerSize && !prefix) return undefined;
  let bytes: Uint8Array;
  if (isContinued) bytes = session.skipModule(file, original, "its base64 is in pieces", "fragment");
  else if (original.length < minModuleBytes) bytes = session.skipModule(file, original, skipReasons.featureTest);
  else if (/[-_]/.test(base64)) bytes = session.skipModule(file, original, "it is in base64url");
  else
    bytes = await (prefix ? session.processModule(file, original, warn) : optimizeBareBase64(script, original, base64));
  if (bytes === original) return undefined;
  const start = index + quote.length + prefix.length;
  const text = Buffer.from(bytes).toString("base64");
  return { start, end: start + base64.length, text: base64.length % 4 === 0 ? text : text.replace(/=+$/, "") };
}

/** Optimizes each string that is a whole module, as a data URL or as bare base64. */
export async function optimizeInlinedModules(
  session: Session,
  code: string,
  id: string,
  warn: Warn,
): Promise<TransformResult | undefined> {
  const [file] = splitQuery(id);
  const rawReason = "it is a string of raw bytes; link it with -sSINGLE_FILE_BINARY_ENCODE=0";
  if (rawLiteral.test(code)) session.skipModule(file, Buffer.alloc(0), rawReason, "fragment");
  const matches = [...code.matchAll(literal)];
  const bareModules = matches.flatMap(({ 2: prefix, 3: base64 = "" }) => (prefix ? [] : base64));
  const skipReasonsByBase64 =
    bareModules.length > 0 ? findSkipReasons(code.replace(literal, ""), bareModules) : new Map();
  const replacements = await Promise.all(
    matches.map((match) => optimizeLiteral({ session, file, warn, skipReasonsByBase64 }, match)),
  );
  await session.flushResultsIfServing([{ name: file, contents: code }], warn);
  return replaceAll(code, id, replacements);
}

/** Returns the replacements that restore the original bytes of each pinned module inlined in `code`. */
export function restoreInlinedModules(statusTable: ModuleStatusTable, code: string): Replacement[] {
  if (!statusTable.hasPinnedChanges) return [];
  return [...code.matchAll(base64Module)].flatMap(({ 0: data, index }) => {
    const change = statusTable.findPinnedChange(Buffer.from(data, "base64"));
    if (!change) return [];
    return { start: index, end: index + data.length, text: Buffer.from(change.original).toString("base64") };
  });
}

/**
 * Returns replacements that strip debug information from the modules in `code`, if they were loaded in "linked" mode
 * and a plugin has since changed the output to another `mode`.
 */
export async function stripInlinedModules(
  session: Session,
  code: string,
  warn: Warn,
  mode: SourceMapMode,
): Promise<Replacement[]> {
  if (mode === "linked" || session.project.sourceMapMode !== "linked") return [];
  const replacements = code.matchAll(base64Module).map(async ({ 0: data, index }) => {
    const bytes = Buffer.from(data, "base64");
    const variant = session.statusTable.findPinnedChange(bytes)
      ? bytes
      : await session.getOutputVariant(bytes, warn, mode);
    return bytes.equals(variant) ? [] : { start: index, end: index + data.length, text: variant.toBase64() };
  });
  return (await Promise.all(replacements)).flat();
}
