// Maps the index of an instruction in a function's binary code to its index in WAT source.
import { iterateTokens, type List } from "./tokens.js";

const mnemonicPattern =
  /^([a-z][a-z\d]*\.[a-z]|(unreachable|nop|block|loop|if|else|end|br|return|call|drop|select|try|catch|delegate|throw|rethrow)(_|$))/;
/** Matches the keywords of the lists in a function that contain no instructions. */
const declarationPattern = /^(@|catch|(param|result|type|local|export|import|ref)$)/;
const blockKeywordPattern = /^(block|loop|try_table)$/;

/** Yields the source index of each instruction of `func` in binary order, where operands precede a folded instruction. */
export function* iterateInstructionIndices(source: string, func: List): Generator<number> {
  const openLists: { keyword: string; index: number; isCode: boolean }[] = [];
  let previousText = "";
  for (const { text, index } of iterateTokens(source, func.contentIndex)) {
    const outer = openLists.at(-1);
    const isKeyword = previousText === "(";
    previousText = text;
    if (text === "(") {
      const keyword = iterateTokens(source, index + 1).next().value?.text ?? "";
      const isCode = outer?.isCode !== false && !declarationPattern.test(keyword);
      openLists.push({ keyword, index, isCode });
      if (isCode && (blockKeywordPattern.test(keyword) || keyword === "else")) yield index;
      if (keyword === "then" && outer) yield outer.index;
    } else if (text !== ")") {
      if (!isKeyword && outer?.isCode !== false && mnemonicPattern.test(text)) yield index;
    } else if (!outer) {
      return yield index;
    } else if (openLists.pop()?.isCode && outer.keyword !== "then" && outer.keyword !== "else") {
      yield blockKeywordPattern.test(outer.keyword) || outer.keyword === "if" ? index : outer.index;
    }
  }
}
