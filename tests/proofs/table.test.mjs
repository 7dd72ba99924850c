// Proves every rule in the table. A new rule needs no change here.
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { describe, test } from "node:test";
import { proveRule } from "./prove.mjs";
import { readTableRules } from "./rules.mjs";

describe("each rule keeps values and traps", { concurrency: availableParallelism() }, () => {
  const rules = readTableRules();
  assert.notEqual(rules.length, 0);
  for (const [id, atEachWidth] of Map.groupBy(rules, (rule) => rule.id)) {
    test(id, async () => {
      for (const rule of atEachWidth) assert.deepEqual(await proveRule(rule), { verdict: "proved" });
    });
  }
});
