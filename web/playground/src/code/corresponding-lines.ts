// Maps a line of one version of a function to the corresponding lines of the other.
import type { FunctionText } from "../workers/functions";

/** Leaf instructions. In the output, they have the origin of the instruction that uses them. */
const leafPattern = /^\s*(local\.get|\w+\.const|ref\.null|ref\.func)\b/;

export const getLineText = ({ lines }: FunctionText, line: number): string => lines[line]?.trim() ?? "";
export const isLeaf = (text: FunctionText, line: number): boolean => leafPattern.test(getLineText(text, line));
export const isConstant = (text: FunctionText, line: number): boolean =>
  isLeaf(text, line) && !getLineText(text, line).startsWith("local");

export function findLines<Value>(values: Value[], predicate: (value: Value, line: number) => boolean): number[] {
  return values.flatMap((value, line) => (predicate(value, line) ? [line] : []));
}

export const findOperandLines = ({ users }: FunctionText, line: number): number[] =>
  findLines(users, (user) => user === line);

function findCorrespondingInstructions(source: FunctionText, line: number, target: FunctionText): number[] {
  const origin = source.origins[line] ?? -1;
  return origin < 0
    ? []
    : findLines(target.origins, (targetOrigin, targetLine) => targetOrigin === origin && !isLeaf(target, targetLine));
}

/**
 * Finds the operand of `user` in `target` that corresponds to `line` in `source`: an equal constant, otherwise the only
 * operand of the same kind (constant or read), otherwise the one at the same operand index.
 */
function findCorrespondingOperand(
  source: FunctionText,
  line: number,
  target: FunctionText,
  user: number,
): number | undefined {
  const [sourceOperands, targetOperands] = [
    findOperandLines(source, source.users[line] as number),
    findOperandLines(target, user),
  ];
  const equalConstant = isConstant(source, line)
    ? targetOperands.find((operand) => getLineText(target, operand) === getLineText(source, line))
    : undefined;
  if (equalConstant !== undefined || sourceOperands.length !== targetOperands.length) return equalConstant;
  const candidates = targetOperands.filter((operand) => isConstant(target, operand) === isConstant(source, line));
  return candidates.length === 1
    ? candidates[0]
    : candidates.find((operand) => operand === targetOperands[sourceOperands.indexOf(line)]);
}

export function findCorrespondingLines(source: FunctionText, line: number, target: FunctionText): number[] {
  if (!isLeaf(source, line)) return findCorrespondingInstructions(source, line, target);
  // Exclude local writes, which have the origin of the value that they write.
  const users = findCorrespondingInstructions(source, source.users[line] ?? -1, target).filter(
    (user) => !getLineText(target, user).startsWith("local."),
  );
  const operands = users.flatMap((user) => findCorrespondingOperand(source, line, target, user) ?? []);
  if (operands.length > 0 || !isConstant(source, line)) return operands;
  // The constant has a different user in `target`. Matching by text is unambiguous if it is unique in `source`.
  const findEqualLines = (text: FunctionText) =>
    findLines(text.lines, (lineText) => lineText.trim() === getLineText(source, line));
  return findEqualLines(source).length === 1 ? findEqualLines(target) : [];
}
