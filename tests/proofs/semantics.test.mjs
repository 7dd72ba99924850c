// The proofs depend on semantics.mjs, so each operator that a rule uses is compared with Node's WebAssembly.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "@bytecodealliance/jco";
import { getCombinations } from "./combinations.mjs";
import { getSubterms, readTableRules } from "./rules.mjs";
import { encodeBitVector, encodeOr, encodeResult, encodeTrapCondition } from "./semantics.mjs";
import { solveAnyCondition } from "./solver.mjs";

/** Returns boundary bit patterns of `width` bits. As floats, they include both signed zeros and NaNs. */
function getEdgeValues({ width }) {
  const signBit = 1n << BigInt(width - 1);
  return [0n, 1n, -1n, -7n, BigInt(width + 1), 0x80n, 0x8765n, signBit - 1n, signBit, 0x0123456789abcdefn];
}

/** Compiles the operator of `term` to a function from bits to bits. */
async function compileOperator(term) {
  const parameters = term.operands.map(() => "(param i64)");
  const operands = term.operands.map(({ isFloat, width }, index) => [
    `local.get ${index}`,
    width === 32 ? "i32.wrap_i64" : "",
    isFloat ? `f${width}.reinterpret_i${width}` : "",
  ]);
  const toBits = term.isFloat ? `i${term.width}.reinterpret_f${term.width}` : "";
  const text = `(module (func (export "run") ${parameters.join("")} (result i${term.width})
    ${operands.flat().join(" ")} ${term.operator} ${toBits}))`;
  return (await WebAssembly.instantiate(await parse(text))).instance.exports.run;
}

function encodeMismatch(term, run, values) {
  const applied = { ...term, operands: term.operands.map(({ width }, index) => ({ literal: values[index], width })) };
  try {
    return `(or ${encodeTrapCondition(applied)} (distinct ${encodeResult(applied)} ${encodeBitVector(run(...values), term.width)}))`;
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError)) throw error;
    return `(not ${encodeTrapCondition(applied)})`;
  }
}

const terms = readTableRules().flatMap(({ pattern, result, guard }) => [pattern, result, guard].flatMap(getSubterms));
const operators = new Map(terms.filter((term) => term.operator).map((term) => [term.operator + term.width, term]));

test("each operator's semantics match the engine", async () => {
  assert.notEqual(operators.size, 0);
  for (const term of operators.values()) {
    const run = await compileOperator(term);
    const mismatches = getCombinations(term.operands.map(getEdgeValues)).map((values) =>
      encodeMismatch(term, run, values),
    );
    assert.equal((await solveAnyCondition(new Map(), [encodeOr(mismatches)])).status, "unsat", term.operator);
  }
});
