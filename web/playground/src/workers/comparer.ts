// Pairs an input function with the output function that contains its code, and marks a site in both.
import type { DebugCopy, RewriteReport, RewriteSite } from "wasm-whittle";
import type { LineLocation } from "../code/comparison";
import { findLines, getLineText } from "../code/corresponding-lines";
import type { Texts } from "../code/marks";
import type { FunctionEntry, FunctionTable, FunctionText, Side } from "./functions";
import { getCallee, isCode, listInstructions } from "./instruction-text";
import { getOriginPaths, getSitePath, isSamePath, type OriginPath } from "./origin-paths";
import { type InputReader, OriginTracer, type OutputText, type Trace } from "./origin-tracer";
import { containsOffset, findFunctionAtOffset, findPlacements, type Placement } from "./placements";
import { findInputIndices, findTypeRanges, parseSignatureItem } from "./signatures";
import { explainInlinedFunction, explainInputLine, explainOutputLine, explainPlacement } from "./site-explanation";
import { createMarks, findRelatedLines, markInput, markOutput, type SiteMarks, traceSite } from "./site-marks";
import { isInlining, isMerge, type Site } from "./sites";

export interface ComparedFunctions {
  source: FunctionEntry;
  target?: FunctionEntry;
  /** The module that `target` is read from: `input` for the target of a function merge. */
  targetSide: Side;
  texts: Texts;
  siteMarks?: SiteMarks;
  /** The line to scroll to. */
  firstLine: LineLocation;
}

/** A site's location in the output. */
interface OutputLocation {
  placement?: Placement;
  text: FunctionText | OutputText;
  marks: SiteMarks["output"];
  line: number;
  sentences: (string | undefined)[];
}

const maxCachedTextCount = 16;

const createPlaceholderText = (reason: string): FunctionText => ({
  lines: [`;; ${reason}`],
  offsets: [-1],
  origins: [-1],
  users: [-1],
});

/** Returns `text` without its paths. A line with several origins gets the one in `source`, so that the panes align. */
function selectOrigins(text: FunctionText | OutputText, source: FunctionEntry): FunctionText {
  if (!("paths" in text)) return text;
  const { paths, ...rest } = text;
  const selectOrigin = (origin: number, line: number) =>
    paths[line]?.map((path) => path.at(-1) ?? -1).find((offset) => containsOffset(source, offset)) ?? origin;
  return { ...rest, origins: text.origins.map(selectOrigin) };
}

/** Returns the lines that represent a whole function: its locals for a bookkeeping rewrite, or else its signature. */
function findHeaderLine({ lines }: FunctionText, site: Site): number {
  return site.bookkeeping && !isCode(site.before) && lines[1]?.trimStart().startsWith("(local ") ? 1 : 0;
}

export class FunctionComparer {
  readonly #functions: FunctionTable;
  readonly #debugCopy: DebugCopy;
  readonly #rewrites: RewriteReport[];
  readonly #inliningsByCallee: Map<number | undefined, RewriteSite[]>;
  readonly #cachedTexts = new Map<string, Promise<FunctionText | OutputText>>();
  readonly #reader: InputReader = {
    getLine: async (offset) => {
      const entry = findFunctionAtOffset(this.#functions.entries, offset);
      const text = entry && (await this.#getText("input", entry));
      return entry && text && { entry, text, line: text.offsets.indexOf(offset) };
    },
    findReads: async ({ id }, offset) => (await this.#functions.getDataFlow("input", id, offset)).feeds,
  };

  constructor(functions: FunctionTable, debugCopy: DebugCopy, rewrites: RewriteReport[]) {
    this.#functions = functions;
    this.#debugCopy = debugCopy;
    this.#rewrites = rewrites;
    const inlinings = rewrites.filter(isInlining).flatMap(({ sites }) => sites ?? []);
    this.#inliningsByCallee = Map.groupBy(inlinings, ({ otherFunction }) => otherFunction);
  }

  async compareFunction(id: number, site?: Site): Promise<ComparedFunctions> {
    const { entries } = this.#functions;
    const entry = entries[id] as FunctionEntry;
    if (!site) return this.#compareWithoutSite(entry);
    const twin = isMerge(site) ? entries[site.otherFunction ?? -1] : undefined;
    const isWholeFunction = site.offset === undefined || isMerge(site) || site.pass === "remove-unused";
    // A site in inlined code is reported for the caller, but its `offset` is in the callee's input body.
    const source = (!isWholeFunction && findFunctionAtOffset(entries, site.offset as number)) || entry;
    const input = await this.#getText("input", source);
    const headerLine = findHeaderLine(input, site);
    const left = isWholeFunction
      ? { marks: createMarks([headerLine], "place"), line: headerLine }
      : markInput(input, site);
    const inputInstruction = getLineText(input, left.line);
    const targetSide = twin?.inputOffset === undefined ? "output" : "input";
    let right: OutputLocation;
    if (twin && targetSide === "input") right = await this.#locateTwin(twin);
    else if (isWholeFunction) right = await this.#locateFunction(twin ?? entry, site);
    else right = await this.#locateInstruction(entry, site, inputInstruction);

    const texts = { input, output: selectOrigins(right.text, source) };
    const { signatureRanges, sentence } = this.#locateSignatureItem(site, texts, right.placement);
    const sentences = [isWholeFunction ? sentence : explainInputLine(site, inputInstruction), ...right.sentences];
    const siteMarks: SiteMarks = {
      input: left.marks,
      output: right.marks,
      pivot: [left.line, right.line],
      signatureRanges,
      explanation: sentences.filter(Boolean).join(" "),
    };
    const firstLine = { side: "input", line: left.line } as const;
    return { source, target: right.placement?.target, targetSide, texts, siteMarks, firstLine };
  }

  async #compareWithoutSite(source: FunctionEntry): Promise<ComparedFunctions> {
    const [placement] = this.#findPlacements(source);
    const input = await this.#getText("input", source);
    const output = selectOrigins(await this.#getText("output", placement?.target), source);
    const copyStart = placement?.isInlined ? output.origins.findIndex((origin) => containsOffset(source, origin)) : 0;
    const firstLine = { side: "output", line: Math.max(copyStart, 0) } as const;
    return { source, target: placement?.target, targetSide: "output", texts: { input, output }, firstLine };
  }

  async #locateTwin(twin: FunctionEntry): Promise<OutputLocation> {
    const placement = { target: twin, calls: [], isInlined: false };
    return {
      placement,
      text: await this.#getText("input", twin),
      marks: createMarks([0], "place"),
      line: 0,
      sentences: [],
    };
  }

  /** Locates a site that applies to all of `entry`, or whose instruction has no offset. */
  async #locateFunction(entry: FunctionEntry, site: Site): Promise<OutputLocation> {
    const placements = this.#findPlacements(entry);
    if (placements[0]?.isInlined) {
      const location = await this.#traceInPlacements(placements, site, () => [], "", true);
      location.sentences.unshift(explainInlinedFunction(entry, location.placement as Placement));
      return location;
    }
    const [placement] = placements;
    const text = await this.#getText("output", placement?.target);
    const sentences = [explainPlacement(this.#functions.entries, placement)];
    // A sequence has no offset if it was inside another outlined function.
    const call = site.pass === "outline" ? listInstructions(site.after).find(getCallee) : undefined;
    const callLines = findLines(text.lines, (line) => line.trim() === call);
    const lines = callLines.length > 0 ? callLines : [findHeaderLine(text, site)];
    if (callLines.length === 0 && isCode(site.before) && !parseSignatureItem(site))
      sentences.push("This code has no offset in the input, so its function is marked.");
    return { placement, text, marks: createMarks(lines, "place"), line: lines[0] as number, sentences };
  }

  async #locateInstruction(entry: FunctionEntry, site: Site, inputInstruction: string): Promise<OutputLocation> {
    const placements = this.#findPlacements(entry);
    if (placements.length === 0) {
      const sentences = [explainPlacement(this.#functions.entries, undefined)];
      return { text: await this.#getText("output", undefined), marks: createMarks([0], "place"), line: 0, sentences };
    }
    const offset = site.offset as number;
    // Only a rewrite has `inlinedAt`. For any other site in inlined code, use the first copy.
    const getPath = (text: OutputText, { calls }: Placement) =>
      (!site.inlinedAt &&
        !containsOffset(entry, offset) &&
        text.paths
          .flat()
          .find((path) => path.at(-1) === offset && isSamePath(path.slice(0, calls.length), calls))
          ?.slice(calls.length)) ||
      getSitePath(site);
    return this.#traceInPlacements(placements, site, getPath, inputInstruction, isInlining(site));
  }

  /** Locates `site` in the first of `placements` that has code for it, or else its former position in the first. */
  async #traceInPlacements(
    placements: Placement[],
    site: Site,
    getPath: (text: OutputText, placement: Placement) => OriginPath,
    inputInstruction: string,
    isInlinedCode: boolean,
  ): Promise<OutputLocation> {
    const traceIn = async (placement: Placement, marksGap: boolean): Promise<OutputLocation | undefined> => {
      const text = (await this.#getText("output", placement.target)) as OutputText;
      const tracer = new OriginTracer(text, this.#reader);
      const path = [...placement.calls, ...getPath(text, placement)];
      const rewrites = this.#findRewritesAt(path);
      const replacements = rewrites.flatMap(([{ pass }, { otherOffsets = [] }]) =>
        pass === "outline" ? [] : otherOffsets,
      );
      const trace: Trace | undefined = marksGap
        ? await tracer.traceGap(path)
        : ((await traceSite(tracer, site, path, replacements, isInlinedCode)) ??
          (await tracer.traceConstant(
            path,
            rewrites.flatMap(([, { after }]) => this.#listConstantForms(after)),
          )));
      if (!trace) return undefined;
      const { marks, line } = markOutput(tracer, site, trace);
      const relatedLines = site.pass === "outline" ? [] : findRelatedLines(tracer, path, site.otherOffsets ?? []);
      const otherFunction = this.#functions.entries[site.otherFunction ?? -1];
      const otherRules = rewrites
        .filter(([{ id, bookkeeping }]) => id !== site.rule && !bookkeeping)
        .map(([{ id }]) => id);
      const traced = {
        site,
        kind: trace.kind,
        inputInstruction,
        outputInstruction: getLineText(text, line),
        isShared: (text.paths[line]?.length ?? 0) > 1,
        isOtherFunctionKept: otherFunction?.fate === "added",
        otherRules: [...new Set(otherRules)],
      };
      const sentences = [
        explainPlacement(this.#functions.entries, placement),
        explainOutputLine(traced, isInlinedCode),
      ];
      return { placement, text, marks: new Map([...createMarks(relatedLines, "related"), ...marks]), line, sentences };
    };
    for (const placement of placements) {
      const location = await traceIn(placement, false);
      if (location) return location;
    }
    return (await traceIn(placements[0] as Placement, true)) as OutputLocation;
  }

  /** Returns the rewrites of the instruction at `path`, in each of the functions that it was inlined through. */
  #findRewritesAt(path: OriginPath): [RewriteReport, RewriteSite][] {
    const isAtPath = (site: RewriteSite) =>
      site.offset === path.at(-1) && isSamePath(getSitePath(site), path.slice(-getSitePath(site).length));
    return this.#rewrites
      .filter(({ pass }) => !/^(remove-unused|merge-identical|merge-similar)$/.test(pass))
      .flatMap((rewrite) =>
        (rewrite.sites ?? []).filter(isAtPath).map((site): [RewriteReport, RewriteSite] => [rewrite, site]),
      );
  }

  /** If the folded `expression` is a constant, returns its instruction, and the read that replaces it if it is pooled. */
  #listConstantForms(expression: string): string[] {
    const constant = /^\(((?:\w+\.const|ref\.null|global\.get) .*)\)$/.exec(expression)?.[1];
    if (!constant) return [];
    const poolings = this.#rewrites.find(({ pass }) => pass === "share-constants")?.sites ?? [];
    return [
      constant,
      ...poolings.filter(({ before }) => before.startsWith(`${constant} ;;`)).map(({ after }) => after),
    ];
  }

  #locateSignatureItem(
    site: Site,
    texts: Texts,
    placement: Placement | undefined,
  ): Pick<SiteMarks, "signatureRanges"> & { sentence?: string } {
    const item = parseSignatureItem(site);
    if (!item) return {};
    const removals = this.#rewrites
      .filter(({ pass }) => pass === "dead-arguments")
      .flatMap(({ sites = [] }) => sites.filter((other) => other.function === site.function))
      .flatMap((other) => parseSignatureItem(other) ?? [])
      .filter(({ kind }) => kind === item.kind);
    const inputRanges = findTypeRanges(texts.input.lines[0] as string, item.kind);
    const outputRanges = placement?.isInlined ? [] : findTypeRanges(texts.output.lines[0] as string, item.kind);
    const inputIndex = findInputIndices(removals, inputRanges.length, item.count)?.[item.index];
    if (inputIndex === undefined)
      return { sentence: "Another pass had changed the signature, so all of it is marked." };
    const outputIndex = findInputIndices(removals, inputRanges.length, outputRanges.length)?.indexOf(inputIndex);
    const noun = item.kind === "param" ? "parameter" : "result";
    return {
      signatureRanges: { input: inputRanges[inputIndex], output: outputRanges[outputIndex ?? -1] },
      sentence: `The marked ${noun} is number ${inputIndex} in the input, counting from 0.`,
    };
  }

  #findPlacements(entry: FunctionEntry): Placement[] {
    return findPlacements(this.#functions.entries, this.#inliningsByCallee, entry);
  }

  async #getText(side: Side, entry: FunctionEntry | undefined): Promise<FunctionText | OutputText> {
    if (entry?.imported) return createPlaceholderText("imported");
    if (!entry || (side === "input" && entry.inputOffset === undefined))
      return createPlaceholderText(`not in the ${side}`);
    const addPaths = (text: FunctionText) =>
      side === "input"
        ? text
        : { ...text, paths: text.offsets.map((offset) => getOriginPaths(this.#debugCopy, offset)) };
    const key = `${side} ${entry.id}`;
    const text = this.#cachedTexts.get(key) ?? this.#functions.getText(side, entry.id).then(addPaths);
    if (this.#cachedTexts.size >= maxCachedTextCount) this.#cachedTexts.clear();
    this.#cachedTexts.set(key, text);
    return text;
  }
}
