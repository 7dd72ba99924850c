// Generates dense functions whose `sourceLocal` is read from a global or a table slot.
import { makeConstant } from "../generator/constants.mjs";
import { toAddressType } from "../generator/memory.mjs";
import { addEntity } from "../generator/storage.mjs";
import { cloneNode, makeI32, makeLocalGet, makeOp, makeVoidOp } from "../generator/tree.mjs";
import { makeRefType, NUMBERS } from "../generator/types.mjs";

/** The value types that have conversions, by required feature. */
const TYPES = Object.entries({
  floats: ["f32", "f64"],
  simd: ["v128"],
  "reference-types": [makeRefType("func"), makeRefType("extern")],
  gc: [makeRefType("eq")],
});

export const getValueTypes = ({ features }) => [
  "i32",
  "i64",
  ...TYPES.flatMap(([feature, types]) => (features.has(feature) ? types : [])),
];

/**
 * Adds a dedicated global `name` of `type`, because general code may store a NaN with nondeterministic bits in the
 * module's other globals.
 */
function addGlobal(module, name, type) {
  const canExport = NUMBERS.includes(type) && module.features.has("mutable-globals");
  const importAs = canExport && module.random.nextBoolean(0.4) && `${type} mut dense`;
  const initializer = importAs ? [] : [makeConstant(module, type)];
  addEntity(module, "global", name, `(mut ${type})`, { importAs, canExport, initializer });
  return {
    type,
    makeRead: () => makeOp(type, `global.get ${name}`),
    makeWrite: (value) => makeVoidOp(`global.set ${name}`, value),
  };
}

export function prepareGlobals(module) {
  const { random } = module;
  const pairs = getValueTypes(module).map((type, index) =>
    ["a", "b"].map((letter) => addGlobal(module, `$dense${index}${letter}`, type)),
  );
  return () => {
    const pair = random.pickItem(pairs);
    return {
      pickLocation: () => random.pickItem(pair),
      makeObservations: () => pair.map((global) => global.makeRead()),
    };
  };
}

export const prepareTables = (module) => (generator) => {
  const { random, tables } = module;
  const [table, other] = [random.pickItem(tables), random.pickItem(tables)];
  const type = makeRefType("func");
  const first = table.slots.length;
  const index = random.pickItem([
    makeI32(first),
    makeI32(random.nextIntegerBelow(first)),
    makeLocalGet(generator.pickParam("i32")),
  ]);
  const createSlotLocation = (space, at) => ({
    type,
    makeRead: () => makeOp(type, `table.get ${space.name}`, toAddressType(space, cloneNode(at))),
    makeWrite: (value) => makeVoidOp(`table.set ${space.name}`, toAddressType(space, cloneNode(at)), value),
  });
  const makeIndex = (space) => toAddressType(space, cloneNode(index));
  const makeConstantOne = (is64) => toAddressType({ is64 }, makeI32(1));
  const clobbers = [
    () =>
      makeVoidOp(
        `table.fill ${table.name}`,
        makeIndex(table),
        generator.makeUnrelatedValue(type),
        makeConstantOne(table.is64),
      ),
    () =>
      makeVoidOp(
        `table.copy ${table.name} ${other.name}`,
        makeIndex(table),
        toAddressType(other, makeI32(0)),
        makeConstantOne(table.is64 && other.is64),
      ),
  ];
  return {
    pickLocation: () =>
      createSlotLocation(random.nextBoolean(0.8) ? table : other, random.nextBoolean(0.7) ? index : makeI32(first)),
    makeClobber: () => random.pickItem(clobbers)(),
    makeObservations: () => [createSlotLocation(table, makeI32(first)).makeRead()],
  };
};
