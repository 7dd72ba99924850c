// Tests that a proof can fail. Each of these rules has a different bug.
import assert from "node:assert/strict";
import { test } from "node:test";
import { proveRule } from "./prove.mjs";
import { compileRule } from "./rules.mjs";

const proveText = (...text) => Promise.all(compileRule(...text).map((rule) => proveRule(rule)));
const getVerdicts = async (...text) => (await proveText(...text)).map(({ verdict }) => verdict);

const falseRules = {
  "a constant moved across a comparison that can overflow": ["(lt_s (add x c) d)", "(lt_s x (sub d c))"],
  "shift counts added past the width": ["(shl (shl x c) d)", "(shl x (add c d))"],
  "a signed division as a shift": ["(div_s x c)", "(shr_s x (ctz c))", "(eq (popcnt c) 1)"],
  "a guard that admits more than the powers of two": ["(mul x c)", "(shl x (ctz c))", "(le_u (popcnt c) 1)"],
  "a lost division by zero": ["(rem_u x x)", "0"],
  "a new trap": ["(and x 0)", "(rem_u 0 x)"],
  "a trap that folding would lose": ["(rem_u 0 c)", "(div_u 0 c)"],
  "a guard that traps": ["(add x c)", "(add x 1)", "(eq (div_u c c) c)"],
  "a float that equals itself": ["(f.eq x x)", "1"],
};

for (const [bug, text] of Object.entries(falseRules))
  test(`refutes ${bug}`, async () => assert.deepEqual(await getVerdicts(...text), ["refuted", "refuted"]));

test("finds the one value that overflows a division, at each width", async () => {
  assert.deepEqual(await proveText("(div_s x -1)", "(sub 0 x)"), [
    { verdict: "refuted", counterexample: { x: "0x80000000" } },
    { verdict: "refuted", counterexample: { x: "0x8000000000000000" } },
  ]);
});

test("refutes a rule at the one width where it is wrong", async () => {
  assert.deepEqual(await getVerdicts("(shl x 32)", "x"), ["proved", "refuted"]);
});

test("refutes a true rule whose operands the matcher would wrongly exchange", async () => {
  const [rule] = compileRule("(add (sub x y) y)", "x");
  assert.equal((await proveRule(rule)).verdict, "proved");
  rule.pattern.operands[0].commutes = true;
  assert.equal((await proveRule(rule)).verdict, "refuted");
});

test("does not prove a rule whose guard never holds", async () => {
  assert.deepEqual(await getVerdicts("(add x y)", "x", "(lt_u y 0)"), ["never applies", "never applies"]);
  assert.deepEqual(await getVerdicts("(add x 0)", "x", "(eqz (div_u x 0))"), ["never applies", "never applies"]);
});

test("does not prove a rule when the solver reaches its limit", async () => {
  const [rule] = compileRule("(rem_u x y)", "x", "(lt_u x y)");
  assert.deepEqual(await proveRule(rule, 1000), { verdict: "unsettled" });
});

test("reports an operator without semantics", async () => {
  await assert.rejects(proveText("(f.sqrt x)", "x"), /has no definition of f(32|64)\.sqrt/);
});
