// Helpers for testing the effects of facts and hints.
import { test } from "node:test";
import { optimize, writeFacts } from "../../npm/dist/index.js";
import { countImportedFunctions, listInstructions } from "../support/fuzzer/facts/sites.mjs";
import { assembleFields, assertEqual, countMatches, instantiateWithHost, LEVELS } from "../support/harness.mjs";

export const createRangeFact = (min, max, width = "i32") => ({ integer: { width, unsigned: { min, max } } });
export const createSetFact = (...numbers) => ({
  oneOf: numbers.map((bits) => ({ kind: "integer", width: "i32", bits })),
});
export const NON_NULL = { reference: { nullness: "nonNull" } };

/**
 * Assembles `fields` with the facts of `createFacts(findSite)`, where `findSite(text, n)` returns the function index
 * and offset of the nth instruction that starts with `text`. Lists of instruction facts, such as `expressions` and
 * `calls`, are moved into their functions' `bodies` entries.
 */
export async function assembleWithFacts(fields, createFacts) {
  const bytes = await assembleFields(fields);
  const first = countImportedFunctions(bytes);
  const instructions = [];
  for (let remaining = await countMatches(bytes, "\n  \\(func "); remaining > 0; remaining--)
    instructions.unshift(...(await listInstructions(bytes, first + remaining - 1)));
  const findSite = (text, n = 0) => instructions.filter((instruction) => instruction.text.startsWith(text))[n].site;
  const { expressions = [], relations, calls, accesses, arithmetic, ...rest } = createFacts(findSite);
  const values = expressions.map(([site, value]) => ({ site: { result: 0, ...site }, value }));
  const bodies = Object.entries({ expressions: values, relations, calls, accesses, arithmetic }).flatMap(
    ([list, facts = []]) => facts.map((fact) => ({ function: (fact.site ?? fact.at).function, [list]: [fact] })),
  );
  return writeFacts(bytes, { bodies, ...rest });
}

/**
 * Tests that `callExports(exports)` returns the same for the input and for the output with trusted facts, at each of
 * `levels`, and that the pattern `eliminated` matches the output only if the facts are not trusted.
 */
export function testFactOptimization(name, { fields, createFacts, callExports, eliminated, host, levels = LEVELS }) {
  test(name, async () => {
    const input = await assembleWithFacts(fields, createFacts);
    const expected = callExports(instantiateWithHost(input, host));
    for (const level of levels) {
      const { bytes, report } = await optimize(input, { level, facts: "trust" });
      assertEqual(callExports(instantiateWithHost(bytes, host)), expected, level);
      assertEqual(
        { level, remaining: await countMatches(bytes, eliminated), rejected: report.facts.rejected },
        { level, remaining: 0, rejected: {} },
      );
      assertEqual({ level, hasUsedFacts: report.facts.used > 0 }, { level, hasUsedFacts: true });
    }
    const { bytes } = await optimize(input, { facts: "hints" });
    assertEqual(
      (await countMatches(bytes, eliminated)) > 0,
      true,
      "the pattern must remain when the facts are not trusted",
    );
  });
}
