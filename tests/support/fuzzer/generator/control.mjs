// Blocks, branches and loops. Every loop is bounded by a counter local or by the module's fuel.
import { createComparisonFactory } from "./numbers.mjs";
import {
  cloneNode,
  getResultType,
  makeBlock,
  makeI32,
  makeIf,
  makeLocalGet,
  makeLocalSet,
  makeOp,
  makeSequence,
  makeStructuredOp,
  makeVoidOp,
  markNodeEssential,
  OTHER,
  VOID,
} from "./tree.mjs";
import { isVoid } from "./variables.mjs";

/**
 * Converts `makeContents(generator, results)` to a production. In statement position, the block has random result
 * types, and its results are consumed.
 */
export function createBlockProduction(makeContents) {
  return (generator, type) => {
    const results = type ? [type] : generator.random.nextBoolean(0.25) ? generator.types.pickResults() : [];
    const node = makeContents(generator, results);
    return !node || type || results.length === 0
      ? node
      : makeSequence(VOID, [node, ...generator.consumeValues(results)]);
  };
}

/** Calls `makeContents(name)` with a new label in scope. */
export function generateWithLabel(generator, types, makeContents) {
  const name = generator.createLabel();
  return generator.callWithPushedItem(generator.labels, { name, types }, () => makeContents(name));
}

export function pickParams(generator) {
  return generator.hasFeature("multi-value") && generator.random.nextBoolean(0.3)
    ? generator.random.generateList(1, 2, () => generator.types.pickType())
    : [];
}

/**
 * Generates the body of a block with `params`. If `params` equals `results`, the values may stay on the operand stack
 * as the block's results.
 */
export function makeArmWithParams(generator, params, results) {
  if (params.length > 0 && `${params}` === `${results}` && generator.random.nextBoolean(0.7))
    return generator.makeStatements(0, 2);
  return [...generator.consumeValues(params), ...generator.makeArm(results)];
}

/** Consumes one unit of fuel, or runs `otherwise`, which must not fall through. */
export function makeFuelCheck(otherwise) {
  const makeFuelGet = () => makeOp("i32", "global.get $fuel");
  const decrement = makeVoidOp("global.set $fuel", makeOp("i32", "i32.sub", makeFuelGet(), makeI32(1)));
  return markNodeEssential(
    makeSequence(
      VOID,
      [makeIf([], makeOp("i32", "i32.eqz", makeFuelGet()), [otherwise]), decrement].map(markNodeEssential),
    ),
  );
}

function makePlainBlock(generator, results) {
  const params = pickParams(generator);
  const args = generator.makeValues(params);
  return generateWithLabel(generator, results, (name) =>
    makeStructuredOp(`block ${name}`, results, args, [{ body: makeArmWithParams(generator, params, results) }], {
      params,
    }),
  );
}

function makeIfBlock(generator, results) {
  const params =
    generator.hasFeature("multi-value") && generator.random.nextBoolean(0.1) ? results : pickParams(generator);
  const args = [...generator.makeValues(params), generator.makeCondition()];
  return generateWithLabel(generator, results, (name) => {
    const arms = [{ body: makeArmWithParams(generator, params, results) }];
    if (`${params}` !== `${results}` || generator.random.nextBoolean(0.5))
      arms.push({ keyword: "else", body: makeArmWithParams(generator, params, results) });
    return makeStructuredOp(`if ${name}`, results, args, arms, { params });
  });
}

/** Generates `if` arms with a common prefix or suffix. */
function makeSimilarArms(generator, results) {
  const condition = generator.makeCondition();
  const [head, tail] = [generator.makeStatements(0, 1), generator.makeArm(results)];
  const makeArm = () => [...head.map(cloneNode), ...generator.makeStatements(0, 1), ...tail.map(cloneNode)];
  return makeIf(results, condition, makeArm(), makeArm());
}

function makeNestedTests(generator, results) {
  const makeTest = createComparisonFactory(generator);
  const makeInnerStatements = () => [
    ...generator.makeStatements(0, 1),
    makeIf(results, makeTest(), generator.makeArm(results), generator.makeArm(results)),
  ];
  return makeIf(
    results,
    makeTest(),
    makeInnerStatements(),
    generator.random.nextBoolean(0.5) ? makeInnerStatements() : generator.makeArm(results),
  );
}

/** Generates a flag that is set on two paths and tested after they merge. */
function makeFlagTest(generator) {
  const flag = generator.pickVariable((candidate) => candidate.type === "i32");
  const makeArm = () => [
    ...generator.makeStatements(0, 1),
    makeLocalSet(
      flag,
      generator.random.nextBoolean(0.8) ? makeI32(generator.random.nextIntegerBelow(3)) : generator.makeValue("i32"),
    ),
  ];
  const test = generator.random.nextBoolean(0.5)
    ? makeLocalGet(flag)
    : makeOp("i32", "i32.eq", makeLocalGet(flag), makeI32(generator.random.nextIntegerBelow(3)));
  return makeSequence(VOID, [
    makeIf([], generator.makeCondition(), makeArm(), makeArm()),
    makeIf([], test, generator.makeArm([]), generator.makeArm([])),
  ]);
}

/** Generates an instruction that does not fall through. */
export function makeJump(generator) {
  if (generator.shouldOmitTrapGuard()) return makeVoidOp("unreachable");
  const label = generator.random.nextBoolean(0.85) && generator.pickLabel();
  if (!label) return makeVoidOp("return", ...generator.makeValues(generator.func.signature.results));
  if (generator.random.nextBoolean(0.8)) return makeVoidOp(`br ${label.name}`, ...generator.makeValues(label.types));
  const targets = generator.random.generateList(
    0,
    4,
    () => generator.pickLabel((candidate) => `${candidate.types}` === `${label.types}`).name,
  );
  return makeVoidOp(
    `br_table ${targets.join(" ")} ${label.name}`,
    ...generator.makeValues(label.types),
    generator.makeValue("i32"),
  );
}

function makeEarlyExit(generator) {
  const condition = generator.makeCondition();
  const body = [...generator.makeStatements(0, 1), makeJump(generator)];
  if (generator.random.nextBoolean(0.15)) body.push(...generator.makeStatements(1, 2));
  if (generator.random.nextBoolean(0.05)) body.push(makeVoidOp("drop", makeOp("i32", "i32.add")));
  return makeIf([], condition, body);
}

/** Generates several exits with a common suffix. */
function makeSharedExits(generator) {
  const tail = [...generator.makeStatements(1, 2), makeJump(generator)];
  return makeSequence(
    VOID,
    generator.random.generateList(2, 3, () =>
      makeIf([], generator.makeCondition(), [...generator.makeStatements(0, 1), ...tail.map(cloneNode)]),
    ),
  );
}

function makeBranchIf(generator, type) {
  const label = generator.pickLabel((candidate) => type === VOID || `${candidate.types}` === type);
  if (!label) return undefined;
  const node = makeOp(
    getResultType(label.types),
    `br_if ${label.name}`,
    ...generator.makeValues(label.types),
    generator.makeCondition(),
  );
  return type === VOID ? makeSequence(VOID, [node, ...generator.consumeValues(label.types)]) : node;
}

/** Generates `count` nested blocks, each followed by `makeArm(index)`, and a `br_table` on `makeSelector()`. */
export function makeCases(generator, count, makeSelector, makeArm) {
  const names = generator.random.generateList(count, count, () => generator.createLabel());
  const targets = generator.random.nextBoolean(0.6)
    ? names
    : generator.random.generateList(1, 8, () => generator.random.pickItem(names));
  const nestBlocks = (index) => {
    if (index < 0) return [makeVoidOp(`br_table ${targets.join(" ")}`, makeSelector())];
    const inner = generator.callWithPushedItem(generator.labels, { name: names[index], types: [] }, () =>
      nestBlocks(index - 1),
    );
    return [makeBlock(names[index], [], inner), ...makeArm(index)];
  };
  return nestBlocks(count - 1);
}

function makeSwitch(generator) {
  const makeSelector = () =>
    makeOp(
      "i32",
      generator.random.pickItem(["i32.and", "i32.and", "i32.rem_u", "i32.sub"]),
      generator.makeValue("i32"),
      makeI32(generator.random.pickItem([1, 3, 7])),
    );
  return generateWithLabel(generator, [], (exit) => {
    const makeArm = () => [
      ...generator.makeStatements(0, 2),
      ...(generator.random.nextBoolean(0.6) ? [makeVoidOp(`br ${exit}`)] : []),
    ];
    return makeBlock(exit, [], makeCases(generator, generator.random.nextIntegerBetween(2, 5), makeSelector, makeArm));
  });
}

function generateWithIterationCount(generator, iterationCount, makeContents) {
  generator.executionCount *= iterationCount;
  const result = makeContents();
  generator.executionCount /= iterationCount;
  return result;
}

/** Generates a loop whose header checks the bound, so any code may branch to it. `makeContents(name)` generates the body. */
export function makeGuardedLoop(generator, params, results, iterationCount, makeContents) {
  if (generator.executionCount * iterationCount > 100) return undefined;
  const exit = generator.createLabel();
  const counter = generator.addLocal("i32");
  const args = generator.makeValues(params);
  const exitBranch = makeVoidOp(`br ${exit}`, ...results.map((type) => generator.makeLeaf(type)));
  const next = makeOp("i32", `local.tee ${counter.name}`, makeOp("i32", "i32.add", makeLocalGet(counter), makeI32(1)));
  const usesFuel = !generator.func.isPure && generator.random.nextBoolean(0.25);
  const guard = usesFuel
    ? makeFuelCheck(exitBranch)
    : markNodeEssential(
        makeIf([], markNodeEssential(makeOp("i32", "i32.gt_u", next, makeI32(iterationCount))), [
          markNodeEssential(exitBranch),
        ]),
      );
  const loop = generator.callWithPushedItem(generator.labels, { name: exit, types: results }, () =>
    generateWithLabel(generator, params, (name) =>
      makeStructuredOp(
        `loop ${name}`,
        results,
        args,
        [{ body: [guard, ...generateWithIterationCount(generator, iterationCount, () => makeContents(name))] }],
        {
          params,
        },
      ),
    ),
  );
  // If the counter is not reset, the iteration count depends on the local's default value of 0.
  return makeBlock(
    exit,
    results,
    generator.random.nextBoolean(0.6) ? [makeLocalSet(counter, makeI32(0)), loop] : [loop],
  );
}

function makeGeneralLoop(generator, results) {
  const params = pickParams(generator);
  return makeGuardedLoop(generator, params, results, generator.random.nextIntegerBetween(2, 5), (name) => {
    const body = [...generator.consumeValues(params), ...generator.makeStatements(1, 4)];
    if (generator.random.nextBoolean(0.4)) return [...body, makeVoidOp(`br ${name}`, ...generator.makeValues(params))];
    return [
      ...body,
      makeOp(OTHER, `br_if ${name}`, ...generator.makeValues(params), generator.makeCondition()),
      ...generator.consumeValues(params),
      ...generator.makeValues(results),
    ];
  });
}

/** Generates a state machine, as compilers of unstructured code such as Go emit. */
function makeDispatchLoop(generator) {
  const state = generator.addLocal("i32");
  const count = generator.random.nextIntegerBetween(2, 5);
  const first = generator.random.nextBoolean(0.5) ? [makeLocalSet(state, generator.makeLeaf("i32"))] : [];
  const loop = makeGuardedLoop(generator, [], [], 6, (name) => {
    const makeTransition = () => [
      makeLocalSet(
        state,
        generator.random.nextBoolean(0.9)
          ? makeI32(generator.random.nextIntegerBelow(count + 1))
          : generator.makeValue("i32"),
      ),
      makeVoidOp(`br ${name}`),
    ];
    const makeTerminator = () =>
      generator.random.pickItem([
        makeTransition,
        () => [makeIf([], generator.makeCondition(), makeTransition())],
        () => [],
      ])();
    return makeCases(
      generator,
      count,
      () => makeLocalGet(state),
      () => [...generator.makeStatements(0, 2), ...makeTerminator()],
    );
  });
  return loop && makeSequence(VOID, [...first, loop]);
}

/** Generates a bottom-tested loop whose body reads a copy of the counter. */
function makeCountedLoop(generator, results) {
  const iterationCount = generator.random.nextIntegerBetween(1, 4);
  if (generator.executionCount * iterationCount > 100) return undefined;
  const [name, counter] = [generator.createLabel(), generator.addLocal("i32")];
  const step = generator.random.pickItem([1, 1, -1, 4]);
  const start = generator.random.pickItem([0, 0, -iterationCount * step, 2 ** 31 - 2, -2]);
  const wraps = Math.abs(start) > 100;
  const test = wraps || generator.random.nextBoolean(0.5) ? "i32.ne" : step > 0 ? "i32.lt_s" : "i32.gt_s";
  const copy = makeLocalSet(
    generator.pickVariable((candidate) => candidate.type === "i32"),
    makeLocalGet(counter),
  );
  const next = makeOp(
    "i32",
    `local.tee ${counter.name}`,
    makeOp("i32", "i32.add", makeLocalGet(counter), makeI32(step)),
  );
  const backEdge = makeVoidOp(`br_if ${name}`, makeOp("i32", test, next, makeI32((start + iterationCount * step) | 0)));
  const body = generateWithIterationCount(generator, iterationCount, () => [
    copy,
    ...generator.makeStatements(1, 3),
    { ...markNodeEssential(backEdge), isOpaque: true },
    ...generator.makeValues(results),
  ]);
  const reset = { ...markNodeEssential(makeLocalSet(counter, makeI32(start))), isOpaque: true };
  return makeSequence(getResultType(results), [reset, makeStructuredOp(`loop ${name}`, results, [], [{ body }])]);
}

/** Generates an operand followed by a jump, which makes its consumer dead code. */
function makeUnreachableOperand(generator, type) {
  return makeIf(
    [type],
    generator.makeCondition(),
    [generator.makeValue(type), makeJump(generator)],
    [generator.makeValue(type)],
  );
}

const isAnyType = () => true;

export const productions = [
  { weight: 1.5, canProduce: isAnyType, makeNode: createBlockProduction(makePlainBlock) },
  { weight: 3, canProduce: isVoid, makeNode: createBlockProduction(makePlainBlock) },
  { weight: 2, canProduce: isAnyType, makeNode: createBlockProduction(makeIfBlock) },
  { weight: 5, canProduce: isVoid, makeNode: createBlockProduction(makeIfBlock) },
  { weight: 1, canProduce: isAnyType, makeNode: createBlockProduction(makeSimilarArms) },
  { weight: 1, canProduce: isAnyType, makeNode: createBlockProduction(makeNestedTests) },
  { weight: 0.3, canProduce: isAnyType, makeNode: createBlockProduction(makeGeneralLoop) },
  { weight: 2, canProduce: isVoid, makeNode: createBlockProduction(makeGeneralLoop) },
  { weight: 0.2, canProduce: isAnyType, makeNode: createBlockProduction(makeCountedLoop) },
  { weight: 2, canProduce: isVoid, makeNode: createBlockProduction(makeCountedLoop) },
  { weight: 1, canProduce: isVoid, makeNode: makeDispatchLoop },
  { weight: 1.5, canProduce: isVoid, makeNode: makeSwitch },
  { weight: 1, canProduce: isVoid, makeNode: makeFlagTest },
  { weight: 2, canProduce: isVoid, makeNode: makeEarlyExit },
  { weight: 0.5, canProduce: isVoid, makeNode: makeSharedExits },
  { weight: 0.2, canProduce: isVoid, makeNode: (generator) => generator.labels.length > 1 && makeJump(generator) },
  { weight: 1, canProduce: isAnyType, makeNode: makeBranchIf },
  { weight: 3, canProduce: isVoid, makeNode: makeBranchIf },
  { weight: 0.3, canProduce: (type) => type !== VOID, makeNode: makeUnreachableOperand },
];
