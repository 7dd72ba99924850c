// Formats results as Markdown, for the terminal and the docs.
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";

/** @param {number} count */
export const formatInteger = (count) => Math.round(count).toLocaleString("en-US");

/** @param {number[]} ratios */
export const computeGeometricMean = (ratios) =>
  Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);

/**
 * @param {number} runCount
 * @param {string} [statistic] The reported statistic: "best" or "median".
 */
export const describeRuns = (runCount, statistic = "best") =>
  runCount === 1 ? "Each figure is from one run." : `Each figure is the ${statistic} of ${runCount} runs.`;

/**
 * @param {string[]} headers
 * @param {string[][]} rows
 */
export function formatTable(headers, rows) {
  const widths = headers.map((header, column) =>
    Math.max(3, header.length, ...rows.map((row) => row[column]?.length ?? 0)),
  );
  /** @param {string[]} cells */
  const formatRow = (cells) =>
    `| ${widths.map((width, column) => (cells[column] ?? "")[column === 0 ? "padEnd" : "padStart"](width)).join(" | ")} |`;
  const separator = widths.map((width, column) => (column === 0 ? "-" : ":").padStart(width, "-"));
  return [headers, separator, ...rows].map(formatRow).join("\n");
}

/**
 * Prints `text`. If `page` is set, also replaces the section of docs/`page` between the HTML comments named `name`.
 * @param {string} text
 * @param {string} name
 * @param {string | false | undefined} page
 */
export function publishResults(text, name, page) {
  const report = `${text}\n\nMeasured with Node ${process.versions.node} on ${availableParallelism()} cores (${cpus()[0]?.model.trim()}).`;
  console.log(report);
  if (!page) return;
  const path = join(import.meta.dirname, "../docs", page);
  const [startMarker, endMarker] = [`<!-- ${name} -->`, `<!-- /${name} -->`];
  const pageText = readFileSync(path, "utf8");
  if (!pageText.includes(startMarker) || !pageText.includes(endMarker))
    throw new Error(`${path} lacks ${startMarker} or ${endMarker}`);
  writeFileSync(
    path,
    `${pageText.slice(0, pageText.indexOf(startMarker))}${startMarker}\n${report}\n${pageText.slice(pageText.indexOf(endMarker))}`,
  );
}
