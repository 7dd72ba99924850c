// Locals, globals, and values that stay on the operand stack across statements.
import { makeLocalGet, makeLocalSet, makeOp, makeSequence, makeVoidOp, OTHER, VOID } from "./tree.mjs";
import { isDefaultable, isInteger, isRef } from "./types.mjs";

export const isValue = (type) => type !== VOID;
export const isVoid = (type) => type === VOID;

function makeAssignment(generator) {
  const variable = generator.pickVariable();
  return makeLocalSet(variable, generator.makeValue(variable.type));
}

function makeTee(generator, type) {
  const variable = generator.pickVariable((candidate) => generator.types.isSubtype(candidate.type, type));
  return variable && makeOp(variable.type, `local.tee ${variable.name}`, generator.makeValue(variable.type));
}

/** Generates a parallel copy among variables: a swap or a rotation. */
function makePermutation(generator) {
  const { type } = generator.pickVariable();
  const chosen = generator.random.generateList(2, 3, () =>
    generator.pickVariable((candidate) => candidate.type === type),
  );
  const targets = [...chosen.slice(1), chosen[0]].reverse();
  return makeSequence(VOID, [
    ...chosen.map(makeLocalGet),
    ...targets.map(({ name }) => makeOp(OTHER, `local.set ${name}`)),
  ]);
}

/** Generates a new variable, possibly non-defaultable, and code in its scope. */
function makeScopedLocal(generator, type) {
  const local = generator.addLocal(
    generator.random.pickItem(
      generator.random.nextBoolean(0.5) && generator.hasFeature("gc")
        ? generator.types.pool.filter(isRef)
        : generator.types.pool,
    ),
  );
  const first = makeLocalSet(local, generator.makeValue(local.type));
  if (!isDefaultable(local.type)) generator.recordScopeUse();
  return makeSequence(type, [
    first,
    ...generator.callWithPushedItem(generator.variables, local, () => generator.makeArm(type ? [type] : [])),
  ]);
}

function makeGlobalRead(generator, type) {
  const global = generator.random.pickItem(
    generator.module.globals.filter((candidate) => generator.types.isSubtype(candidate.type, type)),
  );
  return global && makeOp(global.type, `global.get ${global.name}`);
}

function makeGlobalWrite(generator) {
  const global = generator.random.pickItem(generator.module.globals.filter((candidate) => candidate.isWritten));
  return global && makeVoidOp(`global.set ${global.name}`, generator.makeValue(global.type));
}

/** Decrements a global and restores it, as compilers do with a stack pointer. */
function makeStackFrame(generator) {
  const global = generator.random.pickItem(
    generator.module.globals.filter((candidate) => candidate.isWritten && isInteger(candidate.type)),
  );
  if (!global) return undefined;
  const { name, type } = global;
  const saved = generator.addLocal(type);
  const makeAdjustment = (operator, value) =>
    makeOp(type, `${type}.${operator}`, value, makeOp(type, `${type}.const 16`));
  return makeSequence(VOID, [
    makeVoidOp(
      `global.set ${name}`,
      makeOp(type, `local.tee ${saved.name}`, makeAdjustment("sub", makeOp(type, `global.get ${name}`))),
    ),
    ...generator.makeStatements(0, 2),
    makeVoidOp(`global.set ${name}`, makeAdjustment("add", makeLocalGet(saved))),
  ]);
}

function makeSelect(generator, type) {
  return makeOp(
    type,
    isRef(type) ? `select (result ${type})` : "select",
    generator.makeValue(type),
    generator.makeValue(type),
    generator.makeCondition(),
  );
}

export const productions = [
  { weight: 8, canProduce: isValue, makeNode: (generator, type) => generator.makeLeaf(type) },
  { weight: 5, canProduce: isValue, makeNode: (generator, type) => generator.cloneEarlierNode(type) },
  { weight: 2, canProduce: isVoid, makeNode: (generator) => generator.cloneEarlierNode(VOID) },
  { weight: 3, canProduce: isValue, makeNode: makeTee },
  { weight: 3, canProduce: isValue, makeNode: makeGlobalRead },
  { weight: 2.5, canProduce: isValue, makeNode: makeSelect },
  {
    weight: 1.5,
    canProduce: isValue,
    makeNode: (generator, type) => makeSequence(type, [generator.makeValue(type), ...generator.makeStatements(1, 2)]),
  },
  { weight: 1.5, canProduce: () => true, makeNode: makeScopedLocal },
  { weight: 14, canProduce: isVoid, makeNode: makeAssignment },
  { weight: 2, canProduce: isVoid, makeNode: makePermutation },
  { weight: 4, canProduce: isVoid, hasEffects: true, makeNode: makeGlobalWrite },
  { weight: 1, canProduce: isVoid, hasEffects: true, makeNode: makeStackFrame },
  {
    weight: 1.5,
    canProduce: isVoid,
    makeNode: (generator) => makeVoidOp("drop", generator.makeValue(generator.types.pickType())),
  },
  { weight: 0.2, canProduce: isVoid, makeNode: () => makeVoidOp("nop") },
];
