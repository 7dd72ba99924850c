// Wrappers that put statements under control flow. `makeInnerStatement()` generates the wrapped statement.
import {
  makeBlock,
  makeIf,
  makeLocalGet,
  makeOp,
  makeSequence,
  makeStructuredOp,
  makeVoidOp,
  markNodeEssential,
  VOID,
} from "../generator/tree.mjs";

export const makeThrowingCall = (generator) =>
  makeVoidOp(
    generator.module.tags.length > 0 && generator.random.nextBoolean(0.6) ? "call $raise" : "call $throw",
    generator.makeSourceCondition(),
  );

const wrapInIf = (generator, makeInnerStatement, makeOtherStatement) =>
  makeIf(
    [],
    generator.makeSourceCondition(),
    [makeInnerStatement()],
    generator.random.nextBoolean(0.3) && [makeOtherStatement()],
  );

/**
 * Wraps `makeInnerStatement()` in a loop of two iterations, so that the second iteration reads the writes of the first.
 */
function wrapInLoop(generator, makeInnerStatement) {
  const [label, iteration] = [generator.createLabel(), generator.addLocal("i32")];
  const toggled = makeOp("i32", `local.tee ${iteration.name}`, makeOp("i32", "i32.eqz", makeLocalGet(iteration)));
  const backEdge = { ...markNodeEssential(makeVoidOp(`br_if ${label}`, toggled)), isOpaque: true };
  return makeStructuredOp(`loop ${label}`, [], [], [{ body: [makeInnerStatement(), backEdge] }]);
}

/** Wraps `makeInnerStatement()` in a `br_table` target, in which the selector has a known value range. */
function wrapInSwitch(generator, makeInnerStatement) {
  const labels = [generator.createLabel(), generator.createLabel()];
  const table = makeVoidOp(
    `br_table ${generator.random.generateList(2, 4, () => generator.random.pickItem(labels)).join(" ")}`,
    generator.makeSourceCondition(),
  );
  return makeBlock(labels[1], [], [makeBlock(labels[0], [], [table]), makeInnerStatement()]);
}

function wrapInTry(generator, makeInnerStatement, makeOtherStatement) {
  const body = generator.random.nextBoolean(0.7)
    ? [makeInnerStatement(), makeThrowingCall(generator), makeOtherStatement()]
    : [makeThrowingCall(generator), makeInnerStatement()];
  if (generator.hasFeature("legacy-exceptions"))
    return makeStructuredOp("try", [], [], [{ body }, { keyword: "catch_all", body: [makeOtherStatement()] }]);
  if (!generator.hasFeature("exceptions")) return makeSequence(VOID, body);
  const [done, caught] = [generator.createLabel(), generator.createLabel()];
  const guarded = makeStructuredOp("try_table", [], [], [{ body }], { clauses: ` (catch_all ${caught})` });
  return makeBlock(done, [], [makeBlock(caught, [], [guarded, makeVoidOp(`br ${done}`)]), makeOtherStatement()]);
}

/** Wraps `makeInnerStatement()` in one or two constructs. `makeOtherStatement()` generates their remaining statements. */
export function wrapInControlFlow(generator, makeInnerStatement, makeOtherStatement = makeInnerStatement) {
  const pickWrapper = () =>
    generator.random.pickItem([wrapInIf, wrapInIf, wrapInLoop, wrapInLoop, wrapInSwitch, wrapInTry]);
  return pickWrapper()(
    generator,
    generator.random.nextBoolean(0.3)
      ? () => pickWrapper()(generator, makeInnerStatement, makeOtherStatement)
      : makeInnerStatement,
    makeOtherStatement,
  );
}
