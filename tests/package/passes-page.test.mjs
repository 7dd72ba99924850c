// Checks that docs/passes.md lists exactly the ids that `listPasses` returns.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { importInstalled, root } from "../support/installed.mjs";

const { listPasses } = await importInstalled("wasm-whittle");
const passes = await listPasses();
const sections = readFileSync(join(root, "docs/passes.md"), "utf8").split(/^## /m);

/** Returns the backticked ids in the first two cells of each table row under `heading`. */
function parseRows(heading) {
  const section = sections.find((text) => text.startsWith(`${heading}\n`));
  assert.ok(section, `docs/passes.md has no section "${heading}"`);
  const parseIds = (cell) => Array.from(cell.matchAll(/`([^`]+)`/g), ([, id]) => id);
  return Array.from(section.matchAll(/^\|(.*?)\|(.*?)\|/gm), ([, ...cells]) => cells.map(parseIds));
}

test("the passes page lists each pass id once", () => {
  const listedIds = parseRows("Pass ids").flatMap(([passIds]) => passIds);
  assert.deepEqual(listedIds.toSorted(), passes.map(({ id }) => id).toSorted());
});

test("the passes page lists each rewrite id once, under its pass", () => {
  const listedPairs = [
    ...parseRows("Rewrite ids").flatMap(([[passId], ids]) => ids.map((id) => `${passId}: ${id}`)),
    ...parseRows("Algebraic rule ids").flatMap(([, ids]) => ids.map((id) => `rules: ${id}`)),
  ];
  const expectedPairs = passes.flatMap((pass) => pass.rules.map(({ id }) => `${pass.id}: ${id}`));
  assert.deepEqual(listedPairs.toSorted(), expectedPairs.toSorted());
});
