// The statements of a dense function, which access `sourceLocal`, `locationSet.sourceLocation` and adjacent locations.
import { observeValue } from "../generator/observations.mjs";
import { cloneNode, makeIf, makeLocalSet, makeOp, makeSequence, makeVoidOp, VOID } from "../generator/tree.mjs";
import { isRef, makeRefType } from "../generator/types.mjs";
import { makeThrowingCall, wrapInControlFlow } from "./control.mjs";
import { convertValue } from "./conversions.mjs";

/** Logs `value` without branching. */
export function logValue(generator, value) {
  if (value.type === makeRefType("eq"))
    return observeValue(generator, makeRefType("extern"), makeOp(makeRefType("extern"), "extern.convert_any", value));
  return observeValue(generator, value.type, value);
}

const makeWrite = (generator, location) =>
  location.makeWrite?.(
    generator.random.nextBoolean(0.75)
      ? generator.pickConvertedValue(location.type)
      : generator.makeUnrelatedValue(location.type),
  );

/** Writes the value from `pickConvertedValue()` to a location of its type from `locationSet`, if one is found. */
function makeConvertedValueWrite(generator, locationSet) {
  const value = generator.pickConvertedValue();
  const location = generator.random
    .generateList(4, 4, locationSet.pickLocation)
    .find(({ type }) => type === value.type);
  return location?.makeWrite?.(value);
}

function makeSelect(generator) {
  const { type } = generator.pickConvertedValue();
  const [first, second] = [
    generator.random.nextBoolean(0.5) ? generator.pickConvertedValue(type) : generator.makeUnrelatedValue(type),
    generator.makeUnrelatedValue(type),
  ];
  if (generator.random.nextBoolean(0.3)) return makeIf([type], generator.makeSourceCondition(), [first], [second]);
  return makeOp(
    type,
    isRef(type) ? `select (result ${type})` : "select",
    first,
    second,
    generator.makeSourceCondition(),
  );
}

/** Generates `if` arms with a common prefix, whose value only one arm uses. */
function makeSimilarArms(generator, locationSet) {
  const value = generator.random.nextBoolean(0.5)
    ? generator.pickConvertedValue()
    : locationSet.pickLocation().makeRead();
  const [kept, dropped] = [logValue(generator, value), makeVoidOp("drop", cloneNode(value))];
  return makeIf(
    [],
    generator.makeSourceCondition(),
    ...(generator.random.nextBoolean(0.5) ? [[kept], [dropped]] : [[dropped], [kept]]),
  );
}

function makeGeneralStatement(generator) {
  generator.budget = 3;
  const node = generator.makeStatement();
  generator.budget = 0;
  return node;
}

const makeReturn = (generator) =>
  makeVoidOp("return", ...generator.func.signature.results.map((type) => generator.pickConvertedValue(type)));

/** Generates two accesses to one location of `locationSet`, separated by a statement that may clobber that location. */
function makeAccessPair(generator, locationSet) {
  const location = generator.random.nextBoolean(0.5) ? locationSet.sourceLocation : locationSet.pickLocation();
  const makeAccess = () =>
    (generator.random.nextBoolean(0.6) && makeWrite(generator, location)) || logValue(generator, location.makeRead());
  const makeOtherStatement = () => makeSimpleStatement(generator, locationSet);
  const makeMiddleStatement = generator.random.pickItem([
    makeAccess,
    makeOtherStatement,
    () => makeSideEffect(generator, locationSet),
    () => makeSideEffect(generator, locationSet),
  ]);
  const wrapInRandomControlFlow = (inner) =>
    generator.random.nextBoolean(0.35) ? wrapInControlFlow(generator, inner, makeOtherStatement) : inner();
  return wrapInRandomControlFlow(() =>
    makeSequence(VOID, [makeAccess(), wrapInRandomControlFlow(makeMiddleStatement), makeAccess()]),
  );
}

// `makeNode(generator, locationSet)` returns undefined if it does not apply.
const USES = [
  { weight: 4, makeNode: (generator, locationSet) => makeWrite(generator, locationSet.sourceLocation) },
  { weight: 3, makeNode: (generator, locationSet) => makeWrite(generator, locationSet.pickLocation()) },
  { weight: 6, makeNode: makeConvertedValueWrite },
  { weight: 5, makeNode: (generator) => logValue(generator, generator.pickConvertedValue()) },
  { weight: 2, makeNode: (generator) => logValue(generator, convertValue(generator, generator.pickConvertedValue())) },
  { weight: 2, makeNode: (generator) => logValue(generator, makeSelect(generator)) },
  {
    weight: 3,
    makeNode: (generator, locationSet) =>
      logValue(
        generator,
        (generator.random.nextBoolean(0.5) ? locationSet.sourceLocation : locationSet.pickLocation()).makeRead(),
      ),
  },
  {
    weight: 2,
    makeNode: (generator, locationSet) =>
      makeVoidOp(
        "drop",
        generator.random.nextBoolean(0.5) ? generator.pickConvertedValue() : locationSet.pickLocation().makeRead(),
      ),
  },
  {
    weight: 1,
    makeNode: (generator, locationSet) =>
      makeLocalSet(
        generator.sourceLocal,
        generator.random.nextBoolean(0.5)
          ? locationSet.sourceLocation.makeRead()
          : generator.pickConvertedValue(generator.sourceLocal.type),
      ),
  },
  { weight: 0.7, makeNode: makeSimilarArms },
];

const SIDE_EFFECTS = [
  { weight: 1.5, makeNode: (_, locationSet) => locationSet.makeClobber?.() },
  { weight: 1.5, makeNode: (generator) => makeVoidOp("global.set $counter", generator.makeUnrelatedValue("i32")) },
  { weight: 1, makeNode: makeThrowingCall },
  {
    weight: 0.7,
    makeNode: (generator) =>
      makeVoidOp("drop", makeOp("i32", `call $${generator.random.pickItem(["mutateHostState", "reenterModule"])}`)),
  },
  {
    weight: 0.3,
    makeNode: (generator) =>
      makeIf([], generator.makeSourceCondition(), [
        generator.random.nextBoolean(0.5) ? makeVoidOp("unreachable") : makeReturn(generator),
      ]),
  },
];

const SIMPLE = [...USES, ...SIDE_EFFECTS];

const ALL = [
  ...SIMPLE,
  { weight: 2, makeNode: makeGeneralStatement },
  { weight: 4, makeNode: makeAccessPair },
  {
    weight: 4,
    makeNode: (generator, locationSet) =>
      wrapInControlFlow(generator, () => makeSimpleStatement(generator, locationSet)),
  },
];

const makeWeightedChoice = (makers, generator, locationSet) =>
  generator.random.pickWeightedItem(makers).makeNode(generator, locationSet) ??
  makeWeightedChoice(makers, generator, locationSet);
const makeSideEffect = (generator, locationSet) => makeWeightedChoice(SIDE_EFFECTS, generator, locationSet);
const makeSimpleStatement = (generator, locationSet) => makeWeightedChoice(SIMPLE, generator, locationSet);
export const makeDenseStatement = (generator, locationSet) => makeWeightedChoice(ALL, generator, locationSet);
