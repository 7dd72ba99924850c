// Encodes the correctness condition of a rewrite rule, and checks it with the solver.
import { getCombinations } from "./combinations.mjs";
import { getSubterms } from "./rules.mjs";
import { encodeBitVector, encodeIsZero, encodeOr, encodeResult, encodeTrapCondition } from "./semantics.mjs";
import { solveAnyCondition } from "./solver.mjs";

/** Returns every expression that `term` matches: the matcher may swap the operands of any term that `commutes`. */
function getCommutedForms(term) {
  if (!term.operator) return [term];
  const lists = getCombinations(term.operands.map(getCommutedForms));
  const exchanged = term.commutes ? lists.map((list) => list.toReversed()) : [];
  return [...lists, ...exchanged].map((operands) => ({ ...term, operands }));
}

/** Encodes that `a` and `b` are distinguishable: only one traps, or their results have different bits. */
function encodeDifference(a, b) {
  return `(ite ${encodeTrapCondition(a)} (not ${encodeTrapCondition(b)}) (or ${encodeTrapCondition(b)} (distinct ${encodeResult(a)} ${encodeResult(b)})))`;
}

/** The engine's analysis does not detect a trap in a guard, so a trapping guard may pass. */
function encodeGuardMayPass(guard) {
  return guard ? `(or ${encodeTrapCondition(guard)} (not ${encodeIsZero(encodeResult(guard), 32)}))` : "true";
}

function encodeGuardHolds(guard) {
  return `(and (not ${encodeTrapCondition(guard)}) (not ${encodeIsZero(encodeResult(guard), 32)}))`;
}

function encodeViolation({ pattern, result }) {
  const reorderings = getCommutedForms(pattern).map((form) => encodeDifference(form, pattern));
  // The `folded` subterms are evaluated to constants, which would remove a trap.
  const folded = getSubterms(result).filter((term) => term.isConstant);
  return encodeOr([encodeDifference(pattern, result), ...reorderings, ...folded.map(encodeTrapCondition)]);
}

/**
 * Returns an exhaustive list of conditions. Multiplication or division by an unknown power of two is slow to solve, so
 * if `guard` uses popcnt of a value, each power of two is one case, and all remaining values form the last case.
 */
function splitCases(guard) {
  const counted = getSubterms(guard).find(({ operator }) => operator?.endsWith(".popcnt"))?.operands[0];
  const powers = Array.from(
    { length: counted?.width ?? 0 },
    (_, bitIndex) => `(= ${encodeResult(counted)} ${encodeBitVector(1n << BigInt(bitIndex), counted.width)})`,
  );
  return [...powers, `(not ${encodeOr(powers)})`];
}

/** The `verdict` is `"proved"`, `"refuted"` with a `counterexample`, `"unsettled"`, or `"never applies"`. */
export async function proveRule(rule, limit) {
  const slots = new Map(getSubterms(rule.pattern).flatMap(({ slot, width }) => (slot ? [[slot, width]] : [])));
  const violations = splitCases(rule.guard).map(
    (caseCondition) => `(and ${caseCondition} ${encodeGuardMayPass(rule.guard)} ${encodeViolation(rule)})`,
  );
  const { status, values } = await solveAnyCondition(slots, violations, limit);
  if (status === "sat") return { verdict: "refuted", counterexample: values };
  if (status !== "unsat") return { verdict: "unsettled" };
  if (!rule.guard) return { verdict: "proved" };

  // A guard that never holds makes the proof vacuous.
  const example = await solveAnyCondition(slots, [encodeGuardHolds(rule.guard)], limit);
  return { verdict: { sat: "proved", unsat: "never applies", unknown: "unsettled" }[example.status] };
}
