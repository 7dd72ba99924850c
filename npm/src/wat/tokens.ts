// Splits WAT source, which the assembler has accepted, into tokens and lists.

export interface Token {
  /** A parenthesis or an atom. Of a string, only the opening quote. */
  text: string;
  index: number;
}

/** A parenthesized list. */
export interface List {
  keyword: string;
  /** The index of the opening parenthesis. */
  index: number;
  /** The index after `keyword`. */
  contentIndex: number;
}

/** Returns the index after the block comment whose content starts at `index`. Block comments nest. */
function skipBlockComment(source: string, index: number): number {
  const pattern = /\(;|;\)/g;
  pattern.lastIndex = index;
  for (let depth = 1; depth > 0;) {
    const match = pattern.exec(source);
    if (!match) return source.length;
    depth += match[0] === "(;" ? 1 : -1;
  }
  return pattern.lastIndex;
}

/** Returns the index after the string whose content starts at `index`. */
export function skipString(source: string, index: number): number {
  let end = index;
  while (end < source.length && source[end] !== '"') end += source[end] === "\\" ? 2 : 1;
  return end + 1;
}

export function* iterateTokens(source: string, startIndex: number): Generator<Token, undefined> {
  const pattern = /;;[^\r\n]*|\(;|[()"]|[^\s()";]+/g;
  pattern.lastIndex = startIndex;
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const [text] = match;
    if (text === '"') pattern.lastIndex = skipString(source, pattern.lastIndex);
    if (text === "(;") pattern.lastIndex = skipBlockComment(source, pattern.lastIndex);
    else if (!text.startsWith(";;")) yield { text, index: match.index };
  }
}

/** Returns the lists directly inside `parent`, or the outermost lists of `source`. */
export function getChildLists(source: string, parent?: List): List[] {
  const children: List[] = [];
  let depth = 0;
  let previous: Token | undefined;
  for (const token of iterateTokens(source, parent?.contentIndex ?? 0)) {
    const { text, index } = token;
    if (depth === 1 && previous?.text === "(")
      children.push({ keyword: text, index: previous.index, contentIndex: index + text.length });
    if (text === "(") depth++;
    else if (text === ")" && depth-- === 0) break;
    previous = token;
  }
  return children;
}
