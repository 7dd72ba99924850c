// Finds the output lines that an input instruction became, through all later rewrites.
import { findLines, findOperandLines, getLineText, isConstant, isLeaf } from "../code/corresponding-lines";
import type { FunctionEntry, FunctionText } from "./functions";
import { getOpcode, isValueTransfer } from "./instruction-text";
import { hasPrefix, isSamePath, type OriginPath } from "./origin-paths";
import { containsOffset } from "./placements";

export interface OutputText extends FunctionText {
  /** For each line, the input instructions that it replaces. */
  paths: OriginPath[][];
}

export interface InputLine {
  entry: FunctionEntry;
  text: FunctionText;
  line: number;
}

export interface InputReader {
  getLine(offset: number): Promise<InputLine | undefined>;
  /** Returns the offsets of the reads that the local write at `offset` feeds. */
  findReads(entry: FunctionEntry, offset: number): Promise<number[]>;
}

export interface Trace {
  /**
   * `instruction`: the lines have the origin. `inlined`: they were inlined at it. `value`: the line provides its value.
   * `folded`: the line is a constant that replaces an expression that used its value. `gap-above`, `gap-below`: it was
   * removed next to the line.
   */
  kind: "instruction" | "inlined" | "value" | "folded" | "gap-above" | "gap-below";
  lines: number[];
}

const maxVisitedUses = 16;
/** In lines. */
const maxConstantDistance = 4;
/** Code generation may swap the operands of these instructions. */
const swappablePattern = /^(\w+\.(add|mul|and|or|xor|eq|ne|[lg][te](_[su])?)|select)$/;

const isConstantValue = (text: FunctionText, line: number): boolean =>
  isConstant(text, line) || getOpcode(getLineText(text, line)) === "global.get";

export class OriginTracer {
  readonly output: OutputText;
  readonly #reader: InputReader;

  constructor(output: OutputText, reader: InputReader) {
    this.output = output;
    this.#reader = reader;
  }

  findLines(predicate: (path: OriginPath) => boolean): number[] {
    return findLines(this.output.paths, (paths) => paths.some(predicate));
  }

  findInstructionLines(path: OriginPath): number[] {
    return this.findLines((other) => isSamePath(other, path));
  }

  findInlinedLines(call: OriginPath): number[] {
    return this.findLines((other) => other.length > call.length && hasPrefix(other, call));
  }

  isOperation(line: number): boolean {
    return !isLeaf(this.output, line) && !isValueTransfer(getLineText(this.output, line));
  }

  /**
   * Finds the output operand that provides the value of `start`. A constant or a read has no origin of its own, so
   * this follows the value to a user that remains: through locals, returns and folded expressions.
   */
  async traceValue(start: OriginPath): Promise<Trace | undefined> {
    const queue: { path: OriginPath; kind: Trace["kind"] }[] = [{ path: start, kind: "value" }];
    for (const [visitedCount, { path, kind }] of queue.entries()) {
      const input = visitedCount < maxVisitedUses && (await this.#reader.getLine(path.at(-1) ?? -1));
      if (!input) break;
      const { entry, text, line } = input;
      const calls = path.slice(0, -1);
      const user = text.users[line] ?? -1;
      const userPath = [...calls, text.offsets[user] ?? -1];
      const userOpcode = getOpcode(getLineText(text, user));
      const isReturned = user === text.lines.length - 1 || userOpcode === "return";
      if (user < 0) continue;
      if (isReturned && calls.length > 0) {
        queue.push({ path: calls, kind });
      } else if (userOpcode.startsWith("local.")) {
        if (userOpcode === "local.tee") queue.push({ path: userPath, kind });
        for (const read of await this.#reader.findReads(entry, text.offsets[user] as number))
          queue.push({ path: [...calls, read], kind });
      } else {
        const users = this.findInstructionLines(userPath).filter((other) => this.isOperation(other));
        if (users.length === 0 && isReturned) users.push(this.output.lines.length - 1);
        if (users.length === 0) queue.push({ path: userPath, kind: "folded" });
        const operand = users
          .flatMap((other) => this.#findOperand(input, calls, other) ?? [])
          .find((other) => visitedCount === 0 || isConstantValue(this.output, other));
        if (operand !== undefined) return { kind, lines: [operand] };
      }
    }
    return undefined;
  }

  /**
   * Finds one of `constants` near the former position of `path`. A constant that flows into a branch, a local or a
   * rewritten instruction has no user that `traceValue` can match.
   */
  async traceConstant(path: OriginPath, constants: string[]): Promise<Trace | undefined> {
    if (constants.length === 0) return undefined;
    const gapLine = (await this.traceGap(path)).lines[0] as number;
    const getDistance = (line: number) => Math.abs(line - gapLine);
    const [line] = findLines(this.output.lines, (text) => constants.includes(text.trim()))
      .filter((other) => getDistance(other) <= maxConstantDistance)
      .sort((a, b) => getDistance(a) - getDistance(b));
    return line === undefined ? undefined : { kind: "value", lines: [line] };
  }

  /** Finds the former position of `path`, next to the nearest instruction of the innermost function that has one. */
  async traceGap(path: OriginPath): Promise<Trace> {
    for (let depth = path.length - 1; depth >= 0; depth--) {
      const [calls, offset] = [path.slice(0, depth), path[depth] as number];
      const entry = (await this.#reader.getLine(offset))?.entry;
      let [next, previous] = [
        { offset: Infinity, line: -1 },
        { offset: -1, line: -1 },
      ];
      for (const [line, paths] of this.output.paths.entries()) {
        for (const other of paths) {
          const otherOffset = other[depth] ?? -1;
          if (!entry || !containsOffset(entry, otherOffset) || !hasPrefix(other, calls)) continue;
          if (otherOffset > offset && otherOffset < next.offset) next = { offset: otherOffset, line };
          if (otherOffset <= offset && otherOffset >= previous.offset) previous = { offset: otherOffset, line };
        }
      }
      if (next.line >= 0) return { kind: "gap-above", lines: [next.line] };
      if (previous.line >= 0) return { kind: "gap-below", lines: [previous.line] };
    }
    return { kind: "gap-above", lines: [this.output.lines.length - 1] };
  }

  /** Returns the operand of the output line `user` that corresponds to `input`, if it is unambiguous. */
  #findOperand({ text, line }: InputLine, calls: OriginPath, user: number): number | undefined {
    const inputUser = text.users[line] as number;
    const [inputOperands, operands] = [findOperandLines(text, inputUser), findOperandLines(this.output, user)];
    const [inputOpcode, opcode] = [getOpcode(getLineText(text, inputUser)), getOpcode(getLineText(this.output, user))];
    const isSameOperation = inputOpcode === opcode || [inputOpcode, opcode].every((name) => /^(return)?$/.test(name));
    if (inputOperands.length !== operands.length || !isSameOperation) return undefined;
    if (!swappablePattern.test(opcode)) return operands[inputOperands.indexOf(line)];
    const candidates = new Set(operands);
    for (const sibling of inputOperands.filter((other) => other !== line)) {
      const siblingPath = [...calls, text.offsets[sibling] as number];
      const isSibling = (operand: number) => {
        if (isConstant(text, sibling)) return getLineText(text, sibling) === getLineText(this.output, operand);
        if (isLeaf(text, sibling)) return /^local\./.test(getLineText(this.output, operand));
        return this.output.paths[operand]?.some((other) => hasPrefix(other, siblingPath));
      };
      const matches = [...candidates].filter(isSibling);
      const sameIndexOperand = operands[inputOperands.indexOf(sibling)] as number;
      candidates.delete(matches.includes(sameIndexOperand) ? sameIndexOperand : (matches[0] ?? -1));
    }
    return candidates.size === 1 ? [...candidates][0] : undefined;
  }
}
