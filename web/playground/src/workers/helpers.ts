// Disassembles the helper functions that lowered code calls.
import { disassemble, type LoweredOperation, type Result } from "wasm-whittle";

export interface Helper {
  name: string;
  lines: string[];
}

const findCalledHelpers = (text: string): string[] =>
  Array.from(text.matchAll(/call \$(whittle\.\S+)/g), (match) => match[1] as string);

/** Returns the helpers that `operation` calls transitively, each from the first of `results` that contains it. */
export async function collectHelpers(operation: LoweredOperation, results: Result[]): Promise<Helper[]> {
  const names = new Set(operation.sites?.flatMap(({ after }) => findCalledHelpers(after)));
  const helpers: Helper[] = [];
  for (const name of names) {
    for (const { report, debugCopy } of results) {
      const index = report.functions?.findLast((entry) => entry.name === name)?.outputIndex;
      if (index === undefined || !debugCopy) continue;
      const { lines } = await disassemble(debugCopy.bytes, index);
      helpers.push({ name, lines });
      for (const callee of findCalledHelpers(lines.join("\n"))) names.add(callee);
      break;
    }
  }
  return helpers;
}
