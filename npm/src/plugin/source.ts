// Finds and replaces a script's non-import references to .wasm files.
import MagicString from "magic-string";
import { stripLiteral } from "strip-literal";

export const scriptId = /\.([cm]?[jt]sx?|vue|svelte|astro)(\?|$)/;

export interface TransformResult {
  code: string;
  map: ReturnType<MagicString["generateMap"]>;
}

export interface Replacement {
  start: number;
  end: number;
  text: string;
}

export interface UrlReference {
  start: number;
  end: number;
  /** The first argument, without its query. */
  path: string;
  query: string;
}

export function replaceAll(
  code: string,
  id: string,
  optionalReplacements: (Replacement | undefined)[],
  suffix = "",
): TransformResult | undefined {
  const replacements = optionalReplacements.filter((replacement) => replacement !== undefined);
  if (replacements.length === 0) return undefined;
  const edited = new MagicString(code);
  for (const { start, end, text } of replacements) edited.update(start, end, text);
  edited.append(suffix);
  return { code: edited.toString(), map: edited.generateMap({ source: id, hires: "boundary", includeContent: true }) };
}

/** Returns each `new URL("….wasm", import.meta.url)` in `code` that is not inside a comment or a string. */
export function findUrlReferences(code: string): UrlReference[] {
  const pattern = /\bnew\s+URL\s*\(\s*(["'`])([^"'`\n?{]+\.wasm)(\?[^"'`\n{]*)?\1\s*,\s*import\.meta\.url\s*,?\s*\)/g;
  const matches = [...code.matchAll(pattern)];
  const strippedCode = matches.length > 0 ? stripLiteral(code) : "";
  return matches
    .filter(({ index }) => strippedCode.startsWith("new", index))
    .map(({ 0: text, 2: path = "", 3: query = "", index }) => ({
      start: index,
      end: index + text.length,
      path,
      query,
    }));
}
