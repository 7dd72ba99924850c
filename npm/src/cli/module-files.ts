// The files of one module: the output, and the source map, symbol map and debug file that must match it.
import type { Report, Result } from "../report.js";
import { readUrlSection } from "../sections.js";
import { readSourceMap } from "../source-map/read.js";
import { fs, path } from "./builtins.js";
import {
  checkDebugFileReplaceable,
  copyModuleName,
  describeDiscardedDebugInfo,
  hasFunctionNames,
  shouldPreserveNames,
} from "./debug-info.js";
import { ExitError } from "./exit.js";
import { type OutputFile, readText } from "./files.js";
import { type CommandPolicy, encodeOutput, isTextOutput, resolvePolicy } from "./job.js";
import { findSiblings, isSameFile } from "./paths.js";
import type { Settings } from "./settings.js";
import type { Source } from "./source.js";
import { checkSymbolMapReplaceable, findSymbolMaps, readSymbolMap } from "./symbol-map.js";

export interface ModulePaths {
  input: string;
  output: string;
}

type CommandResult = Omit<Result<string | undefined>, "bytes"> & { bytes: Uint8Array };

function getRelativeUrl(module: string, file: string): string {
  return path.relative(path.dirname(module), file).split(path.sep).map(encodeURIComponent).join("/");
}

const findSourceMaps = (module: string): string[] => findSiblings(module, (file) => [`${file}.map`]);

/** Whether `file` parses as a source map. Linker map files also use the extension .map. */
function isSourceMap(file: string): boolean {
  try {
    readSourceMap(readText(file));
    return true;
  } catch {
    return false;
  }
}

const isSymbolMapWarning = (warning: string): boolean => warning.startsWith("the input's symbol map was not used");

export class ModuleFiles {
  readonly policy: CommandPolicy;
  /** Whether the name section is preserved only because the output overwrites the input, its only copy. */
  readonly preservesNames: boolean = false;
  readonly #source: Source;
  readonly #paths: ModulePaths;
  readonly #settings: Settings;
  readonly #replacesInput: boolean;
  /** The output path of the source map. */
  #sourceMapFile?: string;
  /** Paths of the overwritten input's sibling files that contain `policy.symbolMap`. They are rewritten. */
  #siblingSymbolMaps: string[] = [];

  /** Throws if writing to `paths.output` would overwrite the only copy of the debug information. */
  constructor(source: Source, paths: ModulePaths, settings: Settings) {
    this.#source = source;
    this.#paths = paths;
    this.#settings = settings;
    this.#replacesInput = isSameFile(paths.input, paths.output);
    this.policy = resolvePolicy(source.bytes, settings);
    // With -o the user has explicitly named the file to overwrite, as callers of wasm-opt do.
    const isImplicit = this.#replacesInput && (settings.inPlace || settings.outputDirectory);
    if (isImplicit && shouldPreserveNames(source.name, source.bytes, settings)) {
      this.policy.debug = "names";
      this.preservesNames = hasFunctionNames(source.bytes);
    }
    this.#configureSourceMap();
    this.#configureSymbolMap();
    this.#configureDebugFile();
  }

  #configureSourceMap(): void {
    const { policy } = this;
    const { inputSourceMap, outputSourceMap, stripsNames } = this.#settings;
    const sibling = findSourceMaps(this.#paths.input).find((file) => this.#shouldUpdateSibling(file));
    if (inputSourceMap && outputSourceMap) {
      policy.sourceMap = readText(inputSourceMap);
      policy.sourceMapURL ??= getRelativeUrl(this.#paths.output, outputSourceMap);
      this.#sourceMapFile = outputSourceMap;
    } else if (sibling && policy.sourceMap === undefined && isSourceMap(sibling)) {
      policy.sourceMap = readText(sibling);
      if (stripsNames) policy.stripSections = [policy.stripSections ?? [], "sourceMappingURL"].flat();
      this.#sourceMapFile = sibling;
    }
  }

  #configureSymbolMap(): void {
    const { symbolMap } = this.#settings;
    const siblings = findSymbolMaps(this.#paths.input);
    const updated = siblings.filter((file) => this.#shouldUpdateSibling(file));
    const text = updated.map(readSymbolMap).find(Boolean);
    if (text) {
      this.policy.symbolMap = text;
      this.#siblingSymbolMaps = updated.filter((file) => readSymbolMap(file) === text);
    } else if (symbolMap) {
      // After an earlier run that replaced the input, only the file `symbolMap` has the function names.
      const [sibling] = siblings;
      this.policy.symbolMap = (sibling ? readText(sibling) : this.#replacesInput && readSymbolMap(symbolMap)) || true;
    }
  }

  #configureDebugFile(): void {
    const { debugFile } = this.#settings;
    if (debugFile) {
      checkDebugFileReplaceable(debugFile, this.#source.name, this.#source.bytes);
      this.policy.debugFileURL ??= getRelativeUrl(this.#paths.output, debugFile);
    } else if (this.policy.debugFileURL) {
      throw new ExitError("usage", `the debug file URL ${this.policy.debugFileURL} requires --debug-file`);
    }
  }

  /** Whether `sibling` describes an input that is replaced by a binary, and no option writes to it. */
  #shouldUpdateSibling(sibling: string): boolean {
    const { outputSourceMap, symbolMap, debugFile, report } = this.#settings;
    return (
      this.#replacesInput &&
      !isTextOutput(this.#paths.output, this.#settings) &&
      ![outputSourceMap, symbolMap, debugFile, report].some((file) => file && isSameFile(file, sibling))
    );
  }

  /** Appends the input's module name to `result.bytes` if `settings.emitsModuleName` is set. */
  finalizeResult(result: CommandResult): CommandResult {
    if (!this.#settings.emitsModuleName) return result;
    const bytes = copyModuleName(this.#source.bytes, result.bytes);
    return { ...result, bytes, report: { ...result.report, outputSize: bytes.length } };
  }

  /** Returns the files to write. Throws if a file would overwrite the only copy of the function names. */
  async getOutputs({ bytes, report, sourceMap, symbolMap, debugFile }: CommandResult): Promise<OutputFile[]> {
    const settings = this.#settings;
    const usedSymbolMap = typeof this.policy.symbolMap === "string" && !report.warnings.some(isSymbolMapWarning);
    if (settings.symbolMap && !usedSymbolMap && !hasFunctionNames(this.#source.bytes))
      checkSymbolMapReplaceable(settings.symbolMap, this.#source.name, symbolMap ?? "");
    return [
      { file: this.#paths.output, contents: await encodeOutput(this.#paths.output, bytes, settings) },
      { file: this.#sourceMapFile, contents: sourceMap },
      { file: settings.symbolMap, contents: symbolMap },
      ...(usedSymbolMap ? this.#siblingSymbolMaps : []).map((file) => ({ file, contents: symbolMap })),
      { file: settings.debugFile, contents: debugFile },
    ].filter((output): output is OutputFile => !!output.file && output.contents !== undefined);
  }

  getWarnings(report: Report, written: OutputFile[]): string[] {
    const { input, output } = this.#paths;
    const settings = this.#settings;
    const isStale = (file: string | undefined): file is string =>
      !!file && fs.existsSync(file) && !written.some((other) => isSameFile(other.file, file));
    // An input with a name section does not need the symbol map of an earlier build.
    const warnings = report.warnings.filter(
      (text) => !(isSymbolMapWarning(text) && hasFunctionNames(this.#source.bytes)),
    );
    if (this.#replacesInput) warnings.push(...describeDiscardedDebugInfo(report, settings));

    const linkedMapName = this.#replacesInput && readUrlSection(this.#source.bytes, "sourceMappingURL");
    const linkedMap = linkedMapName ? path.join(path.dirname(input), path.basename(linkedMapName)) : undefined;
    const staleSourceMap = [...findSourceMaps(output), linkedMap].find(isStale);
    if (settings.inputSourceMap && !this.#sourceMapFile)
      warnings.push("no source map was written; pass its path to --output-source-map");
    else if (staleSourceMap && !this.#sourceMapFile)
      warnings.push(`${staleSourceMap} does not describe the output; pass -ism and -osm to rewrite a source map`);

    const symbolMaps = new Set([...(settings.symbolMap ? [] : findSymbolMaps(input)), ...findSymbolMaps(output)]);
    for (const staleSymbolMap of [...symbolMaps].filter(isStale))
      warnings.push(
        `${staleSymbolMap} does not describe the output, whose functions are renumbered; --symbol-map writes one that does`,
      );
    return warnings;
  }
}
