// Detects the name section and DWARF of an input, and prevents the command from overwriting their only copy.
import type { Report } from "../report.js";
import { findCustomSection, iterateSections } from "../sections.js";
import { ExitError } from "./exit.js";
import { readExistingFile } from "./files.js";
import type { Settings } from "./settings.js";

const nameSubsectionIds = { module: 0, functions: 1 };

function findNameSubsection(module: Uint8Array, kind: keyof typeof nameSubsectionIds): Uint8Array | undefined {
  const subsections = iterateSections(findCustomSection(module, "name") ?? new Uint8Array(), 0);
  return Iterator.from(subsections).find(({ id }) => id === nameSubsectionIds[kind])?.payload;
}

export const hasFunctionNames = (module: Uint8Array): boolean => findNameSubsection(module, "functions") !== undefined;

/** Searches `module` for the length-prefixed name ".debug_info", so it also matches inside a component. */
export const hasDwarf = (module: Uint8Array): boolean =>
  Buffer.from(module.buffer, module.byteOffset, module.length).includes("\x0b.debug_info");

const hasDebugFileUrl = (module: Uint8Array): boolean => findCustomSection(module, "external_debug_info") !== undefined;

const encodeLeb = (value: number): number[] =>
  value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...encodeLeb(value >>> 7)];

const encodeSection = (id: number, payload: Uint8Array): Buffer =>
  Buffer.concat([Uint8Array.of(id, ...encodeLeb(payload.length)), payload]);

/** Appends a name section with only the module name of `input`, unless `output` has a name section. */
export function copyModuleName(input: Uint8Array, output: Uint8Array): Uint8Array {
  const moduleName = findNameSubsection(input, "module");
  if (!moduleName || findCustomSection(output, "name")) return output;
  const payload = Buffer.concat([Buffer.from("\x04name"), encodeSection(nameSubsectionIds.module, moduleName)]);
  return Buffer.concat([output, encodeSection(0, payload)]);
}

/** Returns, for each kind of debug information, whether an option in `settings` specifies its handling. */
function findExplicitOptions(settings: Settings): { names: boolean; dwarf: boolean; debugFileUrl: boolean } {
  const { debug, stripSections } = { ...settings.basePolicy, ...settings.policy };
  const isRemoved = !!(debug === "strip" || settings.stripsNames || settings.debugFile);
  const hasDebugOption = isRemoved || !!(debug || settings.keepsDebugInfo);
  const isStripped = (section: string): boolean => Array.isArray(stripSections) && stripSections.includes(section);
  return {
    names: hasDebugOption || (settings.symbolMap ?? "-") !== "-" || isStripped("name"),
    dwarf: hasDebugOption || !!settings.stripsDwarf || isStripped(".debug_info"),
    // `external_debug_info` is never preserved, because the debug file describes the input's code.
    debugFileUrl: isRemoved || !!settings.stripsDwarf || isStripped("external_debug_info"),
  };
}

/**
 * Returns whether to preserve the name section of `module`, which --in-place or --out-dir overwrites. Throws if it has
 * DWARF or a debug file and `settings` does not specify their handling.
 */
export function shouldPreserveNames(file: string, module: Uint8Array, settings: Settings): boolean {
  const isExplicit = findExplicitOptions(settings);
  if (!isExplicit.dwarf && hasDwarf(module))
    throw new ExitError(
      "usage",
      `${file}: replacing it would discard DWARF; pass -g to keep names and lines, or --strip-debug to discard them`,
    );
  if (!isExplicit.debugFileUrl && hasDebugFileUrl(module))
    throw new ExitError(
      "usage",
      `${file}: replacing it would invalidate its debug file; optimize that file instead, or pass --strip-debug`,
    );
  return !isExplicit.names;
}

/** Returns warnings for debug information that an overwritten input lost without an explicit option. */
export function describeDiscardedDebugInfo({ droppedSections }: Report, settings: Settings): string[] {
  const isExplicit = findExplicitOptions(settings);
  const isDropped = (section: string): boolean => droppedSections.some(({ name }) => name === section);
  const discarded = [
    !isExplicit.names && isDropped("name") && "names",
    !isExplicit.dwarf && isDropped(".debug_info") && "DWARF",
  ].filter(Boolean);
  const warnings: string[] = [];
  if (discarded.length > 0)
    warnings.push(
      `the input was replaced without its ${discarded.join(" and ")}; pass -g to keep, or --strip-debug to discard`,
    );
  if (!isExplicit.debugFileUrl && isDropped("external_debug_info"))
    warnings.push("the input was replaced, and its debug file no longer describes it; optimize that file instead");
  return warnings;
}

/** Throws if the existing `debugFile` contains names or DWARF that `module` lacks. */
export function checkDebugFileReplaceable(debugFile: string, inputName: string, module: Uint8Array): void {
  const kinds = [hasFunctionNames, hasDwarf];
  // An input with some debug information and no debug file is a new build.
  if (!hasDebugFileUrl(module) && kinds.some((hasKind) => hasKind(module))) return;
  const existing = readExistingFile(debugFile);
  if (existing && kinds.some((hasKind) => hasKind(existing) && !hasKind(module)))
    throw new ExitError(
      "usage",
      `cannot overwrite ${debugFile}: it has debug information that ${inputName} lacks; ` +
        "pass it as the input with a different --debug-file, or delete it",
    );
}
