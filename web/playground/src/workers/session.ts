// Runs the optimizer once and serves queries about the result. Each run has a worker, which is terminated to cancel it.
import {
  type DataFlow,
  type DebugCopy,
  type Inspection,
  initialize,
  inspect,
  type LoweredOperation,
  type Lowering,
  optimize,
  type Policy,
  type Report,
  type Result,
  WhittleError,
} from "wasm-whittle";
import type { Failure } from "../failure";
import { type ComparedFunctions, FunctionComparer } from "./comparer";
import { exposeApi } from "./connect";
import { hasExportFilter, markRemovedFunctions, optimizeWithAllExports } from "./dropped-exports";
import { type FunctionEntry, FunctionTable, type FunctionText, type RetainerChain, type Side } from "./functions";
import { collectHelpers, type Helper } from "./helpers";
import { createKeptGroups, createLoweredGroups, createRewriteGroups } from "./site-groups";
import { type Site, type SiteGroup, SiteIndex, type SiteKey, type SiteQuery } from "./sites";

export interface Summary {
  /**
   * `files`, `sourceMap` and `milliseconds` describe the whole file. The other fields describe the selected core
   * module.
   */
  files: Record<Side, Blob>;
  sourceMap?: Blob;
  milliseconds: number;
  /** For a component, the sizes of its core modules and the index of the selected one. */
  component?: { sizes: number[]; selectedIndex: number };
  /** The selected core module before optimization. */
  module: Blob;
  /** The report with its `sites` arrays omitted. `getSites` returns them in pages. */
  report: Report;
  /** Number of guards and retain calls that were not removed. */
  keptCount: number;
  /** The function table. Absent unless `policy.report` is "full". */
  functions?: FunctionEntry[];
  /** Bytes that the export filter saved. Absent without a filter, and unless `policy.report` is "full". */
  exportFilterSaving?: number;
  inspections: Record<Side, Omit<Inspection, "functions">>;
}

/** `lowerable` lists the sites that would be lowered if all of `operationLowerings` were enabled. */
export type SiteList = "rewrites" | "kept" | "lowered" | "lowerable";

const operationLowerings: Lowering[] = ["js", "sign-ext", "nontrapping-fptoint", "bulk-memory"];

/** The layer field of the header (byte 6) is 1 for a component. */
const isComponent = (bytes: Uint8Array): boolean => bytes[6] === 1;

const omitSites = <Group extends { sites?: unknown }>(groups: Group[]): Group[] =>
  groups.map((group) => ({ ...group, sites: undefined }));

const omitFunctions = ({ functions, ...rest }: Inspection) => rest;

export class Session {
  #input!: Uint8Array;
  #result!: Result;
  /** Result for the whole file. Differs from `#result` only for a component. */
  #fileResult!: Result;
  #functions: FunctionTable | undefined;
  #comparer: FunctionComparer | undefined;
  #fullyLoweredResult: Promise<Result> | undefined;
  readonly #siteIndexes = new Map<SiteList, Promise<SiteIndex>>();

  /**
   * Optimizes `file`. For a component, queries refer to the core module at `coreModuleIndex` (default: the largest).
   */
  async optimizeFile(
    wasmModule: WebAssembly.Module,
    file: Blob,
    requestedPolicy: Policy,
    coreModuleIndex: number | undefined,
    onProgress: (progress: number) => void,
  ): Promise<Summary | Failure> {
    await initialize({ wasmModule });
    try {
      // `inspect` rejects an oversized or invalid file before it is read into memory.
      const inspection = await inspect(file);
      const fileBytes = new Uint8Array(await file.arrayBuffer());
      const policy = { ...requestedPolicy, report: requestedPolicy.report ?? "full" };
      const debugPolicy = { ...policy, debugCopy: policy.report === "full" };
      const needsBaseline = hasExportFilter(policy) && policy.report === "full" && !isComponent(fileBytes);
      const start = performance.now();
      this.#fileResult = await optimize(fileBytes, isComponent(fileBytes) ? policy : debugPolicy, {
        onProgress: (progress) => onProgress(needsBaseline ? progress / 2 : progress),
      });
      const milliseconds = performance.now() - start;
      [this.#input, this.#result] = [fileBytes, this.#fileResult];

      const sizes = inspection.modules.map(({ size }) => size);
      const selectedIndex = coreModuleIndex ?? sizes.indexOf(Math.max(...sizes));
      const coreModule = isComponent(fileBytes) ? inspection.modules[selectedIndex] : undefined;
      if (coreModule) {
        // Core modules are optimized independently, so this reproduces the result within the component.
        this.#input = fileBytes.subarray(coreModule.offset, coreModule.offset + coreModule.size);
        this.#result = await optimize(this.#input, debugPolicy);
      }
      const baseline = needsBaseline
        ? await optimizeWithAllExports(fileBytes, policy, (progress) => onProgress((1 + progress) / 2))
        : undefined;
      const { bytes, sourceMap } = this.#fileResult;
      return {
        files: { input: file, output: new Blob([bytes], { type: "application/wasm" }) },
        sourceMap: typeof sourceMap === "string" ? new Blob([sourceMap], { type: "application/json" }) : undefined,
        milliseconds,
        component: isComponent(fileBytes) ? { sizes, selectedIndex } : undefined,
        module: coreModule ? file.slice(coreModule.offset, coreModule.offset + coreModule.size) : file,
        exportFilterSaving: baseline && baseline.outputSize - bytes.length,
        ...(await this.#summarizeResult(coreModule ? await inspect(this.#input) : inspection, baseline)),
      };
    } catch (error) {
      if (!(error instanceof WhittleError)) throw error;
      const { message, code, offset, instruction } = error;
      return { message, code, offset, function: error.function, instruction };
    }
  }

  createReportFile(): Blob {
    return new Blob([JSON.stringify(this.#fileResult.report)], { type: "application/json" });
  }

  getFunctionText(side: Side, id: number): Promise<FunctionText> {
    return (this.#functions as FunctionTable).getText(side, id);
  }

  /** Returns function `id` and the output function that contains its code, with the marks of `site` if it is given. */
  compareFunction(id: number, site?: Site): Promise<ComparedFunctions> {
    const { report, debugCopy } = this.#result;
    this.#comparer ??= new FunctionComparer(this.#functions as FunctionTable, debugCopy as DebugCopy, report.rewrites);
    return this.#comparer.compareFunction(id, site);
  }

  getDataFlow(side: Side, id: number, offset: number): Promise<DataFlow> {
    return (this.#functions as FunctionTable).getDataFlow(side, id, offset);
  }

  getRetainerChain(side: Side, id: number): Promise<RetainerChain> {
    return (this.#functions as FunctionTable).getRetainerChain(side, id);
  }

  async findSites(list: SiteList, query: SiteQuery, selectedKey?: SiteKey): Promise<{ count: number; index: number }> {
    return (await this.#getSiteIndex(list)).findSites(query, selectedKey);
  }

  async getSites(list: SiteList, query: SiteQuery, start: number, end: number): Promise<Site[]> {
    return (await this.#getSiteIndex(list)).getPage(query, start, end);
  }

  /** Returns the helper functions of `operation` as linked, before optimization and inlining. */
  async getHelpers(list: SiteList, operation: string, lowering: Lowering): Promise<Helper[]> {
    const lowered = (await this.#getLoweredOperations(list)).find(
      (entry) => entry.operation === operation && entry.lowering === lowering,
    );
    return lowered ? collectHelpers(lowered, [await this.#lowerAllOperations(), this.#result]) : [];
  }

  async #summarizeResult(
    input: Inspection,
    baseline: Report | undefined,
  ): Promise<Pick<Summary, "report" | "keptCount" | "functions" | "inspections">> {
    const { bytes, report, debugCopy } = this.#result;
    const output = await inspect(bytes);
    const { functions = [], guards = [], retains = [], rewrites, lowered, ...rest } = report;
    if (debugCopy) this.#functions = await FunctionTable.create(functions, this.#input, debugCopy, { input, output });
    if (baseline && this.#functions) markRemovedFunctions(this.#functions.entries, baseline, { input, output });
    return {
      report: { ...rest, rewrites: omitSites(rewrites), lowered: omitSites(lowered) },
      keptCount: guards.filter(({ reason }) => reason).length + retains.length,
      functions: this.#functions?.entries,
      inspections: { input: omitFunctions(input), output: omitFunctions(output) },
    };
  }

  #lowerAllOperations(): Promise<Result> {
    const debugCopy = !isComponent(this.#input);
    this.#fullyLoweredResult ??= optimize(this.#input, {
      level: "O0",
      lower: operationLowerings,
      report: "full",
      debugCopy,
    });
    return this.#fullyLoweredResult;
  }

  async #getLoweredOperations(list: SiteList): Promise<LoweredOperation[]> {
    return (list === "lowered" ? this.#result : await this.#lowerAllOperations()).report.lowered;
  }

  async #createSiteGroups(list: SiteList): Promise<SiteGroup[]> {
    if (list === "rewrites") return createRewriteGroups(this.#result.report);
    return list === "kept"
      ? createKeptGroups(this.#result.report)
      : createLoweredGroups(await this.#getLoweredOperations(list));
  }

  #getSiteIndex(list: SiteList): Promise<SiteIndex> {
    const index =
      this.#siteIndexes.get(list) ??
      this.#createSiteGroups(list).then((groups) => new SiteIndex(groups, this.#functions));
    this.#siteIndexes.set(list, index);
    return index;
  }
}

exposeApi(new Session());
