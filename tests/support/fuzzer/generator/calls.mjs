// Calls and tables. A function may call earlier functions, and any function that consumes fuel on entry.
import { makeI32Result, makeMaskedValue, toAddressType } from "./memory.mjs";
import { makeNonNullOperand } from "./references.mjs";
import {
  cloneNode,
  getResultType,
  makeI32,
  makeIf,
  makeLocalGet,
  makeOp,
  makeSequence,
  makeVoidOp,
  VOID,
} from "./tree.mjs";
import { makeRefType } from "./types.mjs";
import { isVoid } from "./variables.mjs";

/**
 * The number of slots at the end of each table that may hold any reference. Only calls without a trap guard use these
 * slots.
 */
export const SCRATCH_SLOT_COUNT = 4;
const UNKNOWN_COST = 200;

function makeArguments(generator, callee) {
  return callee.signature.params.map((type, index) => {
    if (callee === generator.func && generator.random.nextBoolean(0.6)) return makeLocalGet(generator.params[index]);
    const dominant = callee.dominantArguments[index];
    return dominant && generator.random.nextBoolean(0.95) ? cloneNode(dominant) : generator.makeValue(type);
  });
}

export function makeCallTo(generator, callee, prefix = "") {
  return makeOp(
    getResultType(callee.signature.results),
    `${prefix}call ${callee.name}`,
    ...makeArguments(generator, callee),
  );
}

function makeDirectCall(generator, isEligible, prefix) {
  const isCallable = (candidate) =>
    (candidate.cost !== undefined || candidate.consumesFuel) && (candidate.isPure || !generator.func.isPure);
  const recurses =
    generator.func.consumesFuel && isEligible(generator.func.signature) && generator.random.nextBoolean(0.3);
  const callee = recurses
    ? generator.func
    : generator.random.pickItem(
        generator.module.functions.filter((candidate) => isCallable(candidate) && isEligible(candidate.signature)),
      );
  return (
    callee &&
    generator.tryAddCost(callee.cost ?? UNKNOWN_COST) && [makeCallTo(generator, callee, prefix), callee.signature]
  );
}

function makeIndirectCall(generator, isEligible, prefix) {
  const table = generator.random.pickItem(generator.module.tables);
  const callee = generator.random.pickItem(table.slots.filter((candidate) => isEligible(candidate.signature)));
  if (!callee) return undefined;
  const { signature } = callee;
  const matchingSlots = [...table.slots.keys()].filter((slot) => table.slots[slot].signature === signature);
  const makeSlotIndex = () => makeI32(generator.random.pickItem(matchingSlots));
  const args = makeArguments(generator, callee);
  const index = generator.shouldOmitTrapGuard()
    ? makeMaskedValue(generator, 15)
    : generator.random.nextBoolean(0.5)
      ? makeSlotIndex()
      : makeOp("i32", "select", makeSlotIndex(), makeSlotIndex(), generator.makeCondition());
  const type = generator.random.pickItem(generator.types.getAncestors(signature.name).slice(0, -1));
  const text = `${prefix}call_indirect ${table.name} (type ${type})`;
  return [makeOp(getResultType(signature.results), text, ...args, toAddressType(table, index)), signature];
}

function makeReferenceCall(generator, isEligible, prefix) {
  const callee = generator.random.pickItem(
    generator.module.functions.filter((candidate) => candidate.isAddressable && isEligible(candidate.signature)),
  );
  if (!callee) return undefined;
  const { name, results } = callee.signature;
  return [
    makeOp(
      getResultType(results),
      `${prefix}call_ref ${name}`,
      ...makeArguments(generator, callee),
      makeNonNullOperand(generator, name),
    ),
    callee.signature,
  ];
}

function makeAnyCall(generator, isEligible, prefix = "") {
  if (generator.func.isLeaf) return undefined;
  if (generator.func.isPure || generator.random.nextBoolean(0.7)) return makeDirectCall(generator, isEligible, prefix);
  const makeSelectedCall =
    generator.hasFeature("typed-references") && generator.random.nextBoolean(0.5)
      ? makeReferenceCall
      : makeIndirectCall;
  return generator.tryAddCost(UNKNOWN_COST) && makeSelectedCall(generator, isEligible, prefix);
}

function makeCall(generator, type) {
  const isEligible = ({ results }) =>
    type === VOID || (results.length > 0 && generator.types.isSubtype(results[0], type));
  const [node, signature] = makeAnyCall(generator, isEligible) || [];
  const rest = signature?.results.slice(type === VOID ? 0 : 1);
  return rest?.length > 0 ? makeSequence(type, [node, ...generator.consumeValues(rest)]) : node;
}

/** Generates a call whose result types match the caller's. */
export function makeFinalCall(generator, prefix) {
  const callerResults = generator.func.signature.results;
  const isEligible = ({ results }) =>
    results.length === callerResults.length &&
    results.every((type, index) => generator.types.isSubtype(type, callerResults[index]));
  return (makeAnyCall(generator, isEligible, prefix) || [])[0];
}

function makeTailCall(generator) {
  const condition = generator.makeCondition();
  const node = makeFinalCall(generator, "return_");
  return node && makeIf([], condition, [{ ...node, type: VOID }]);
}

function makeTableWrite(generator) {
  const table = generator.random.pickItem(generator.module.tables);
  if (table.isFixed) return undefined;
  const toIndexType = (value) => toAddressType(table, value);
  const makeScratchIndex = () =>
    toIndexType(
      generator.shouldOmitTrapGuard()
        ? makeMaskedValue(generator, 31)
        : makeOp("i32", "i32.add", makeMaskedValue(generator, 1), makeI32(table.slots.length)),
    );
  const slot = generator.random.nextIntegerBelow(table.slots.length);
  const replacement = generator.random.pickItem(
    table.slots.filter((candidate) => candidate.signature === table.slots[slot].signature),
  );
  const segment = generator.random.pickItem(generator.module.passiveElements);
  return generator.random.pickItem([
    () =>
      makeVoidOp(
        `table.set ${table.name}`,
        toIndexType(makeI32(slot)),
        makeOp(makeRefType("func"), `ref.func ${generator.module.declareFunction(replacement)}`),
      ),
    () => makeVoidOp(`table.set ${table.name}`, makeScratchIndex(), generator.makeValue(makeRefType("func"))),
    () =>
      makeVoidOp(
        `table.fill ${table.name}`,
        makeScratchIndex(),
        generator.makeValue(makeRefType("func")),
        toIndexType(makeMaskedValue(generator, 2)),
      ),
    () =>
      makeVoidOp(
        `table.copy ${table.name} ${table.name}`,
        makeScratchIndex(),
        toIndexType(makeI32(slot)),
        toIndexType(makeMaskedValue(generator, 2)),
      ),
    () =>
      segment &&
      makeVoidOp(
        `table.init ${table.name} ${segment}`,
        makeScratchIndex(),
        makeMaskedValue(generator, 1),
        makeMaskedValue(generator, 1),
      ),
    () => segment && generator.shouldOmitTrapGuard() && makeVoidOp(`elem.drop ${segment}`),
    () =>
      makeVoidOp(
        "drop",
        makeI32Result(
          table,
          `table.grow ${table.name}`,
          generator.makeValue(makeRefType("func")),
          toIndexType(makeMaskedValue(generator, 1)),
        ),
      ),
  ])();
}

function makeTableRead(generator, type) {
  const table = generator.random.pickItem(generator.module.tables);
  if (type === "i32") return makeI32Result(table, `table.size ${table.name}`);
  return makeOp(
    type,
    `table.get ${table.name}`,
    toAddressType(table, makeMaskedValue(generator, generator.shouldOmitTrapGuard() ? 31 : 3)),
  );
}

export const productions = [
  { weight: 5, canProduce: () => true, makeNode: makeCall },
  { weight: 3, canProduce: isVoid, makeNode: makeCall },
  { weight: 1, canProduce: isVoid, requiredFeature: "tail-calls", makeNode: makeTailCall },
  { weight: 1, canProduce: isVoid, requiredFeature: "reference-types", hasEffects: true, makeNode: makeTableWrite },
  { weight: 0.2, canProduce: (type) => type === "i32", requiredFeature: "reference-types", makeNode: makeTableRead },
  { weight: 5, canProduce: (type) => type === makeRefType("func"), makeNode: makeTableRead },
];
