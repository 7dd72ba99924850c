// Generates accesses to fields and elements of every storage type, in new or existing objects that may be aliased.
import { makeConstant } from "../generator/constants.mjs";
import { cloneNode, makeField, makeI32, makeLocalGet, makeLocalSet, makeOp, makeVoidOp } from "../generator/tree.mjs";
import { getUnpackedType, isPacked, makeRefType } from "../generator/types.mjs";
import { getValueTypes } from "./variables.mjs";

const ARRAY_LENGTH = 2;

const pickSignSuffix = (random, stored) => (isPacked(stored) ? random.pickItem(["_s", "_u"]) : "");

/** Declares the type `name` and a global of that type. `makeInstance(makeOperand)` generates an instance. */
function declareHeapType(module, name, definition, makeInstance) {
  module.types.fields.push(makeField(`type ${name} ${definition}`));
  const initializer = makeInstance((type) => makeConstant(module, type));
  module.fields.push({ ...makeField(`global ${name} ${makeRefType(name, false)}`), args: [initializer] });
  return {
    name,
    makeAllocation: (generator) => makeInstance((type) => generator.makeUnrelatedValue(type)),
    makeGlobalGet: () => makeOp(makeRefType(name), `global.get ${name}`),
  };
}

/** Creates up to two locals of the type `shape`, which may alias. */
function createAliasedLocals(generator, shape) {
  const { random } = generator;
  const [object, alias] = [generator.addLocal(makeRefType(shape.name)), generator.addLocal(makeRefType(shape.name))];
  const makeSelect = (left, right) =>
    makeOp(object.type, `select (result ${object.type})`, left, right, makeLocalGet(generator.pickParam("i32")));
  const makeObject = () =>
    random
      .pickWeightedItem([
        { weight: 4, makeNode: () => shape.makeAllocation(generator) },
        { weight: 4, makeNode: shape.makeGlobalGet },
        { weight: 1, makeNode: () => makeSelect(shape.makeGlobalGet(), makeOp(object.type, "ref.null none")) },
      ])
      .makeNode();
  if (random.nextBoolean(0.5)) return { setUp: [makeLocalSet(object, makeObject())], pickLocal: () => object };
  const setUp = [
    makeLocalSet(object, makeObject()),
    makeLocalSet(alias, makeSelect(makeLocalGet(object), makeObject())),
  ];
  return { setUp, pickLocal: () => (random.nextBoolean(0.7) ? object : alias) };
}

function prepareStructs(module, stored) {
  const { random } = module;
  const fields = stored.map((type) => `(field (mut ${type}))`).join(" ");
  const [, derived] = [
    ["$Base", ""],
    ["$Derived", "$Base"],
    ["$Other", "final $Base"],
  ].map(([name, parent]) =>
    declareHeapType(module, name, `(sub ${parent} (struct ${fields}))`, (makeOperand) =>
      makeOp(makeRefType(name), `struct.new ${name}`, ...stored.map((type) => makeOperand(getUnpackedType(type)))),
    ),
  );
  const createFieldLocation = (object, index) => {
    const immediates = `${random.pickItem(["$Base", "$Derived"])} ${index}`;
    const [type, sign] = [getUnpackedType(stored[index]), pickSignSuffix(random, stored[index])];
    return {
      type,
      makeRead: () => makeOp(type, `struct.get${sign} ${immediates}`, cloneNode(object)),
      makeWrite: (value) => makeVoidOp(`struct.set ${immediates}`, cloneNode(object), value),
    };
  };
  return (generator) => {
    const { setUp, pickLocal } = createAliasedLocals(generator, derived);
    const dominantIndex = random.nextIntegerBelow(random.nextBoolean(0.3) ? 2 : stored.length);
    return {
      setUp,
      pickLocation: () =>
        createFieldLocation(
          makeLocalGet(pickLocal()),
          random.nextBoolean(0.8) ? dominantIndex : random.nextIntegerBelow(stored.length),
        ),
      makeObservations: () => [createFieldLocation(derived.makeGlobalGet(), dominantIndex).makeRead()],
    };
  };
}

function prepareArrays(module, stored) {
  const { random } = module;
  const shapes = stored.map((element, index) => {
    const [name, type] = [`$Array${index}`, getUnpackedType(element)];
    const makeInstance = (makeOperand) =>
      makeOp(
        makeRefType(name),
        `array.new_fixed ${name} ${ARRAY_LENGTH}`,
        ...random.generateList(ARRAY_LENGTH, ARRAY_LENGTH, () => makeOperand(type)),
      );
    return { ...declareHeapType(module, name, `(array (mut ${element}))`, makeInstance), element, type };
  });
  return (generator) => {
    const shape = shapes[random.nextIntegerBelow(random.nextBoolean(0.3) ? 2 : shapes.length)];
    const { name, type } = shape;
    const { setUp, pickLocal } = createAliasedLocals(generator, shape);
    const pickIndex = () =>
      random.pickItem([
        makeI32(0),
        makeI32(0),
        makeI32(1),
        makeI32(1),
        makeI32(ARRAY_LENGTH),
        makeLocalGet(generator.pickParam("i32")),
      ]);
    const dominantIndex = pickIndex();
    const createElementLocation = (array, index, sign = pickSignSuffix(random, shape.element)) => ({
      type,
      makeRead: () => makeOp(type, `array.get${sign} ${name}`, cloneNode(array), cloneNode(index)),
      makeWrite: (value) => makeVoidOp(`array.set ${name}`, cloneNode(array), cloneNode(index), value),
    });
    const clobbers = [
      () =>
        makeVoidOp(
          `array.fill ${name}`,
          makeLocalGet(pickLocal()),
          makeI32(0),
          generator.pickConvertedValue(type),
          makeI32(ARRAY_LENGTH),
        ),
      () =>
        makeVoidOp(
          `array.copy ${name} ${name}`,
          makeLocalGet(pickLocal()),
          makeI32(0),
          shape.makeGlobalGet(),
          makeI32(1),
          makeI32(1),
        ),
    ];
    return {
      setUp,
      pickLocation: () =>
        createElementLocation(makeLocalGet(pickLocal()), random.nextBoolean(0.75) ? dominantIndex : pickIndex()),
      makeClobber: () => random.pickItem(clobbers)(),
      makeObservations: () =>
        [0, 1].map((index) => createElementLocation(shape.makeGlobalGet(), makeI32(index)).makeRead()),
    };
  };
}

/**
 * Creates a `locationSet` for `ref.test` and `ref.cast`: a parameter selects a reference of one of several types, or
 * null.
 */
function createUnknownReferenceLocations(generator) {
  const type = makeRefType("eq");
  const texts = ["ref.null none", ...["$Base", "$Derived", "$Other", "$Array0"].map((name) => `global.get ${name}`)];
  const makeReference = () =>
    generator.random.nextBoolean(0.7)
      ? makeOp(type, generator.random.pickItem(texts))
      : generator.makeUnrelatedValue(type);
  const node = generator.random.nextBoolean(0.3)
    ? makeReference()
    : makeOp(
        type,
        `select (result ${type})`,
        makeReference(),
        makeReference(),
        makeLocalGet(generator.pickParam("i32")),
      );
  return { pickLocation: () => ({ type, makeRead: () => cloneNode(node) }) };
}

export function prepareObjects(module) {
  const stored = ["i8", "i16", ...getValueTypes(module)];
  const locationSets = [prepareStructs(module, stored), prepareArrays(module, stored), createUnknownReferenceLocations];
  return (generator) => module.random.pickItem(locationSets)(generator);
}
