// Host calls that make a run's values observable. ../host.mjs implements them.
import { makeElementGet, makeFieldGet } from "./references.mjs";
import {
  makeField,
  makeI32,
  makeIf,
  makeLocalGet,
  makeLocalSet,
  makeOp,
  makeSequence,
  makeVoidOp,
  VOID,
} from "./tree.mjs";
import { getHeapType, isRef, makeRefType, NUMBERS } from "./types.mjs";
import { isVoid } from "./variables.mjs";

const FRESH = ["first", "second"];

export function makeHostImports({ features, exposesFunctions }) {
  const logged = [...NUMBERS, ...(features.has("reference-types") ? ["externref"] : [])];
  if (exposesFunctions) logged.push("funcref");
  return [
    ...logged.map((type) => makeField(`import "host" "log" (func $log_${type} (param ${type}))`)),
    makeField('import "host" "throw" (func $throw (param i32))'),
    ...["nextValue", "mutateHostState", "reenterModule"].map((name) =>
      makeField(`import "host" "${name}" (func $${name} (result i32))`),
    ),
    // Each pair of imports has one name and two values. The exports keep both imports live: if the first import were
    // removed, the second import would be bound to the first value.
    ...FRESH.flatMap((name) => [
      makeField(`func $${name} (export "${name}-function") (import "fresh" "function") (result i32)`),
      makeField(`global $${name} (export "${name}-global") (import "fresh" "global") i32`),
    ]),
  ];
}

/** Logs `value` of `type`, and its fields if it is an object. */
export function observeValue(generator, type, value, depth = 0) {
  if (NUMBERS.includes(type)) return makeVoidOp(`call $log_${type}`, value);
  if (type === makeRefType("extern")) return makeVoidOp("call $log_externref", value);
  if (generator.module.exposesFunctions && generator.types.isSubtype(type, makeRefType("func")))
    return makeVoidOp("call $log_funcref", value);
  const local = generator.addLocal(isRef(type) ? makeRefType(getHeapType(type)) : type);
  const observeInnerValue = (inner) => observeValue(generator, inner.type, inner, depth + 1);
  if (type === "v128")
    return makeSequence(VOID, [
      makeLocalSet(local, value),
      ...[0, 1].map((lane) => observeInnerValue(makeOp("i64", `i64x2.extract_lane ${lane}`, makeLocalGet(local)))),
    ]);
  const heap = getHeapType(type);
  const struct = generator.types.structs.find(({ name }) => name === heap);
  const array = generator.types.arrays.find(({ name }) => name === heap);
  let contents = [];
  if (depth === 0 && struct)
    contents = generator.random
      .pickSubset([...struct.fields.keys()], 0.7)
      .map((index) => makeFieldGet(generator, { ...struct.fields[index], owner: heap, index }, makeLocalGet(local)));
  else if (depth === 0 && array)
    contents = [makeElementGet(generator, array, makeLocalGet(local), makeI32(generator.random.nextIntegerBelow(4)))];
  else if (generator.types.getTopType(heap) === "any")
    contents = [
      makeOp(
        "i32",
        `ref.test ${makeRefType(generator.random.pickItem(generator.types.structs).name)}`,
        makeLocalGet(local),
      ),
    ];
  const isNull = makeOp("i32", "ref.is_null", makeLocalGet(local));
  return makeSequence(VOID, [
    makeLocalSet(local, value),
    makeIf([], isNull, [observeInnerValue(makeI32(-1))], contents.map(observeInnerValue)),
  ]);
}

export const observeVariable = (generator, variable) => observeValue(generator, variable.type, makeLocalGet(variable));

function observeAnyValue(generator) {
  if (generator.random.nextBoolean(0.5)) return observeVariable(generator, generator.pickVariable());
  const type = generator.types.pickType();
  return observeValue(generator, type, generator.makeValue(type));
}

const makeHostCall = (generator) =>
  makeOp("i32", `call $${generator.random.pickItem(["nextValue", "nextValue", "mutateHostState", "reenterModule"])}`);
const makeFreshImportRead = (generator) =>
  makeOp("i32", `${generator.random.pickItem(["call", "global.get"])} $${generator.random.pickItem(FRESH)}`);

export const productions = [
  { weight: 8, canProduce: isVoid, hasEffects: true, makeNode: observeAnyValue },
  { weight: 1.5, canProduce: (type) => type === "i32", hasEffects: true, makeNode: makeHostCall },
  { weight: 0.5, canProduce: (type) => type === "i32", hasEffects: true, makeNode: makeFreshImportRead },
  {
    weight: 1,
    canProduce: isVoid,
    hasEffects: true,
    makeNode: (generator) => makeVoidOp("drop", makeHostCall(generator)),
  },
  {
    weight: 0.1,
    canProduce: isVoid,
    hasEffects: true,
    makeNode: (generator) => makeVoidOp("call $throw", generator.makeCondition()),
  },
];
