// Metadata and disassembly of the functions in a run's input and output.
import {
  type DataFlow,
  type DebugCopy,
  type Disassembly,
  dataFlow,
  disassemble,
  type FunctionReport,
  type FunctionSize,
  type Holder,
  type Inspection,
  inspect,
} from "wasm-whittle";
import { createLabelReplacer, createTitles, getGroupName } from "./names";
import { getOrigin } from "./origin-paths";

export type Side = "input" | "output";

export interface FunctionEntry extends FunctionReport {
  /** Index in `report.functions`. */
  id: number;
  /** The label, demangled. */
  title: string;
  group: string;
  /** Retained size in bytes, or 0 on a side that does not contain the function. */
  retained: Record<Side, number>;
  /** Whether the output would contain this function's code if the policy kept all exports. */
  isRemovedByExportFilter?: boolean;
  /** Name of the dropped export that caused `isRemovedByExportFilter`. Absent if several exports share the function. */
  removedWithExport?: string;
}

export interface FunctionText extends Disassembly {
  /** For each line, the input offset of its origin, or -1. */
  origins: number[];
}

/** Path from a root to a function. Function indices refer to `report.functions`. */
export type RetainerChain = Holder[];

export class FunctionTable {
  readonly entries: FunctionEntry[];
  readonly replaceLabels: (text: string) => string;
  readonly #bytes: Record<Side, Uint8Array>;
  readonly #debugCopy: DebugCopy;
  readonly #sizes: Record<Side, Map<number | undefined, FunctionSize>>;
  readonly #idByOutputIndex: Map<number | undefined, number>;
  #debugCopyInspection: Promise<Inspection> | undefined;

  static async create(
    reports: FunctionReport[],
    input: Uint8Array,
    copy: DebugCopy,
    inspections: Record<Side, Inspection>,
  ): Promise<FunctionTable> {
    return new FunctionTable(reports, await createTitles(reports.map(({ label }) => label)), input, copy, inspections);
  }

  private constructor(
    reports: FunctionReport[],
    titles: string[],
    input: Uint8Array,
    copy: DebugCopy,
    inspections: Record<Side, Inspection>,
  ) {
    const indexSizes = (side: Side) => new Map(inspections[side].functions.map((size) => [size.index, size]));
    this.#bytes = { input, output: copy.bytes };
    this.#debugCopy = copy;
    this.#sizes = { input: indexSizes("input"), output: indexSizes("output") };
    this.#idByOutputIndex = new Map(reports.map(({ outputIndex }, id) => [outputIndex, id]));
    this.entries = reports.map((report, id) => {
      const title = titles[id] as string;
      const [before, after] = [this.#sizes.input.get(id), this.#sizes.output.get(report.outputIndex)];
      const retained = { input: before?.retainedSize ?? 0, output: after?.retainedSize ?? 0 };
      return { ...report, id, title, group: getGroupName(title), retained };
    });
    this.replaceLabels = createLabelReplacer(this.entries);
  }

  async getText(side: Side, id: number): Promise<FunctionText> {
    const listing = await disassemble(this.#bytes[side], this.#getFunctionIndex(side, id));
    const lines = listing.lines.map(this.replaceLabels);
    const origins =
      side === "input" ? listing.offsets : listing.offsets.map((offset) => getOrigin(this.#debugCopy, offset));
    return { ...listing, lines, origins };
  }

  getDataFlow(side: Side, id: number, offset: number): Promise<DataFlow> {
    return dataFlow(this.#bytes[side], this.#getFunctionIndex(side, id), offset);
  }

  async getRetainerChain(side: Side, id: number): Promise<RetainerChain> {
    if (side === "input") return this.#sizes.input.get(id)?.keptBy ?? [];
    // Only the debug copy has the labels that the output's disassembly uses.
    this.#debugCopyInspection ??= inspect(this.#bytes.output);
    const outputIndex = this.#getFunctionIndex(side, id);
    const chain = (await this.#debugCopyInspection).functions.find(({ index }) => index === outputIndex)?.keptBy ?? [];
    return chain.map((holder) =>
      holder.kind === "function" ? { ...holder, index: this.#idByOutputIndex.get(holder.index) as number } : holder,
    );
  }

  #getFunctionIndex(side: Side, id: number): number {
    return side === "input" ? id : (this.entries[id]?.outputIndex ?? -1);
  }
}
