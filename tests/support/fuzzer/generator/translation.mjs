// Patterns that only the translator handles specially: accesses that share a bounds check, long functions and deep
// nesting.
import { generateWithLabel, makeCases, makeGuardedLoop } from "./control.mjs";
import { makeMaskedValue } from "./memory.mjs";
import { observeValue } from "./observations.mjs";
import {
  makeBlock,
  makeI32,
  makeIf,
  makeLocalGet,
  makeLocalSet,
  makeOp,
  makeSequence,
  makeVoidOp,
  VOID,
} from "./tree.mjs";
import { isInteger } from "./types.mjs";
import { isVoid } from "./variables.mjs";

/**
 * Generates a base address that may be misaligned, or so near the end of a page that only some accesses are in bounds.
 */
function makeBaseAddress(generator) {
  if (generator.shouldOmitTrapGuard()) return makeI32(generator.random.pickItem([-8, -4, 65520, 65528]));
  const makeIncrement = () =>
    makeOp("i32", "i32.add", makeLocalGet(generator.base), makeI32(generator.random.pickItem([1, 4, 4, 8])));
  return generator.random.pickItem([
    makeIncrement,
    () => makeMaskedValue(generator, 0x3f),
    () => makeMaskedValue(generator, 0x3c),
  ])();
}

function makeFieldAccess(generator, type, kind, ...values) {
  const base = generator.random.nextBoolean(0.85)
    ? makeLocalGet(generator.base)
    : makeOp("i32", `local.tee ${generator.base.name}`, makeBaseAddress(generator));
  const text = `${type}.${kind} ${generator.module.memories[0].name} offset=${4 * generator.random.nextIntegerBelow(4)}`;
  return makeOp(kind === "load" ? type : VOID, text, base, ...values.map((makeStoredValue) => makeStoredValue()));
}

function makeFieldStore(generator) {
  const type = generator.random.pickItem(["i32", "i32", "i64"]);
  return makeFieldAccess(generator, type, "store", () => generator.makeValue(type));
}

/** Generates an interpreter loop that is long enough for the translator to split. */
function makeLongSwitch(generator) {
  if (generator.module.isLong) return undefined;
  generator.module.isLong = true;
  const count = generator.random.nextIntegerBetween(40, 120);
  const state = generator.addLocal("i32");
  const makeSelector = () => makeOp("i32", "i32.rem_u", makeLocalGet(state), makeI32(count));
  const loop = makeGuardedLoop(generator, [], [], 12, (loopLabel) =>
    generateWithLabel(generator, [], (next) => {
      const makeArm = () => {
        generator.budget = generator.random.pickItem([10, 20, 80]);
        return [
          ...generator.makeStatements(2, 6),
          ...(generator.random.nextBoolean(0.8) ? [makeVoidOp(`br ${next}`)] : []),
        ];
      };
      const step = makeLocalSet(state, makeOp("i32", "i32.add", makeLocalGet(state), makeI32(7)));
      return [
        step,
        makeBlock(next, [], makeCases(generator, count, makeSelector, makeArm)),
        makeVoidOp(`br ${loopLabel}`),
      ];
    }),
  );
  return loop && makeSequence(VOID, [makeLocalSet(state, generator.makeValue("i32")), loop]);
}

/** Generates nesting near the translator's depth limit, with conditions that the optimizer cannot fold or merge. */
function makeDeepNesting(generator) {
  if (generator.module.isDeep) return undefined;
  generator.module.isDeep = true;
  generator.budget += 40;
  let body = generator.makeStatements(2, 6);
  for (let depth = generator.random.nextIntegerBetween(194, 201); depth > 0; depth--) {
    const test = makeOp("i32", "i32.ne", makeOp("i32", "global.get $fuel"), makeI32(100 + depth));
    body = [makeIf([], test, body), observeValue(generator, "i32", makeI32(depth))];
  }
  return makeSequence(VOID, body);
}

export const productions = [
  { weight: 8, canProduce: isInteger, makeNode: (generator, type) => makeFieldAccess(generator, type, "load") },
  { weight: 8, canProduce: isVoid, hasEffects: true, makeNode: makeFieldStore },
  {
    weight: 1.5,
    canProduce: isVoid,
    makeNode: (generator) => makeLocalSet(generator.base, makeBaseAddress(generator)),
  },
  {
    weight: 0.5,
    canProduce: isVoid,
    hasEffects: true,
    makeNode: (generator) => makeVoidOp("drop", makeOp("i32", "memory.grow", makeMaskedValue(generator, 1))),
  },
  { weight: 0.6, canProduce: isVoid, makeNode: makeLongSwitch },
  { weight: 0.4, canProduce: isVoid, hasEffects: true, makeNode: makeDeepNesting },
];
