// The only module that depends on the syntax of the translator's output.

/**
 * Matches a function header, optionally after declarations on the same line. Text from the module occurs only in
 * escaped string literals, so excluding quotes prevents false matches.
 */
const headerPattern = /\n(?:[^\n"]*;)?(function f(\d+)\(|var f(\d+)=trampoline\(function\()/g;

/** Maps function indices to their source in `code`. Counting braces is safe: no string in a function contains one. */
export function extractFunctionSources(code: string): Map<number, string> {
  const sources = new Map<number, string>();
  const bracePattern = /\{|\}(\);)?/g;
  for (const { 0: match, 1: opening = "", 2: plain, 3: trampolined, index } of code.matchAll(headerPattern)) {
    const start = index + match.length - opening.length;
    bracePattern.lastIndex = start;
    let depth = 0;
    do depth += bracePattern.exec(code)?.[0] === "{" ? 1 : -1;
    while (depth > 0);
    sources.set(Number(plain ?? trampolined), code.slice(start, bracePattern.lastIndex));
  }
  return sources;
}
