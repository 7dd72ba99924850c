// Compares an instruction in a listing with the `before` or `after` text of a site.

export const getOpcode = (instruction: string): string => /^[\s(]*([^\s()]*)/.exec(instruction)?.[1] ?? "";

/** Returns the identifier of the function that `instruction`, flat or folded, calls directly. */
export const getCallee = (instruction: string): string | undefined =>
  /^[\s(]*(?:return_)?call (\$(?:"(?:\\.|[^"\\])*"|[^\s()]+))/.exec(instruction)?.[1];

/** Returns whether `text` is a folded expression or an instruction sequence, and not a description. */
export const isCode = (text: string): boolean => /^\(|\n|^\w+\.\w|^(return_)?call \$|^br_on_/.test(text);

/** Returns the instructions of a sequence, or the outermost instruction of a folded expression. */
export const listInstructions = (text: string): string[] => (text.startsWith("(") ? [text] : text.split("\n"));

/** Returns whether `text` has an instruction with the opcode and the callee of `instruction`. */
export const namesInstruction = (text: string, instruction: string): boolean =>
  listInstructions(text).some(
    (other) => getOpcode(other) === getOpcode(instruction) && getCallee(other) === getCallee(instruction),
  );

/** Returns whether `instruction` only moves or discards a value. It has the origin of an adjacent instruction. */
export const isValueTransfer = (instruction: string): boolean => /^\s*(local\.|drop$)/.test(instruction);
