// Typed references, structs, arrays and casts.
import { ARRAY_LENGTH, canAllocate, makeAllocation, makeConstant } from "./constants.mjs";
import { generateWithLabel } from "./control.mjs";
import { makeMaskedValue } from "./memory.mjs";
import {
  makeBlock,
  makeI32,
  makeIf,
  makeLocalGet,
  makeLocalSet,
  makeOp,
  makeSequence,
  makeVoidOp,
  OTHER,
  VOID,
} from "./tree.mjs";
import { getHeapType, getUnpackedType, isDefaultable, isNullable, isPacked, isRef, makeRefType } from "./types.mjs";
import { isValue, isVoid } from "./variables.mjs";

/** Generates a non-null operand, whose static type may be nullable. */
export function makeNonNullOperand(generator, heap) {
  if (generator.shouldOmitTrapGuard()) return generator.makeValue(makeRefType(heap));
  const value = generator.makeValue(makeRefType(heap, false));
  return generator.random.nextBoolean(0.2) ? upcastValue(generator, value, makeRefType(heap)) : value;
}

/** Returns `value` with the less precise static `type`. */
function upcastValue(generator, value, type) {
  const variable = generator.random.nextBoolean(0.7) && generator.pickVariable((candidate) => candidate.type === type);
  return variable ? makeOp(type, `local.tee ${variable.name}`, value) : makeBlock("", [type], [value]);
}

const pickSignSuffix = (generator, type) => (isPacked(type) ? generator.random.pickItem(["_s", "_u"]) : "");
const makeArrayIndex = (generator) =>
  makeMaskedValue(generator, generator.shouldOmitTrapGuard() ? 7 : ARRAY_LENGTH - 1);

function pickField(generator, isEligible, structs = generator.types.structs) {
  const all = structs.flatMap(({ name, fields }) => fields.map((field, index) => ({ ...field, owner: name, index })));
  return generator.random.pickItem(all.filter(isEligible));
}

export const makeFieldGet = (generator, { owner, index, type }, object) =>
  makeOp(getUnpackedType(type), `struct.get${pickSignSuffix(generator, type)} ${owner} ${index}`, object);
const makeFieldSet = (generator, { owner, index, type }, object) =>
  makeVoidOp(`struct.set ${owner} ${index}`, object, generator.makeValue(getUnpackedType(type)));
export const makeElementGet = (generator, { name, element }, array, index) =>
  makeOp(getUnpackedType(element.type), `array.get${pickSignSuffix(generator, element.type)} ${name}`, array, index);

function makeHeapRead(generator, type) {
  const isCompatible = (stored) => generator.types.isSubtype(getUnpackedType(stored.type), type);
  const array =
    generator.random.nextBoolean(0.35) &&
    generator.random.pickItem(generator.types.arrays.filter(({ element }) => isCompatible(element)));
  if (array)
    return makeElementGet(generator, array, makeNonNullOperand(generator, array.name), makeArrayIndex(generator));
  const field = pickField(generator, isCompatible);
  return field && makeFieldGet(generator, field, makeNonNullOperand(generator, field.owner));
}

function makeFieldWrite(generator) {
  const field = pickField(generator, (candidate) => candidate.mutable);
  return field && makeFieldSet(generator, field, makeNonNullOperand(generator, field.owner));
}

function makeArrayWrite(generator) {
  const array = generator.random.pickItem(generator.types.arrays.filter(({ element }) => element.mutable));
  if (!array) return undefined;
  const { name } = array;
  const type = getUnpackedType(array.element.type);
  const [makeStart, makeLength] = [
    () => makeMaskedValue(generator, 1),
    () => makeMaskedValue(generator, generator.shouldOmitTrapGuard() ? 7 : 3),
  ];
  const segment = !isRef(type) && type !== "v128" && generator.random.pickItem(generator.module.passiveData);
  const makeElementSet = () =>
    makeVoidOp(
      `array.set ${name}`,
      makeNonNullOperand(generator, name),
      makeArrayIndex(generator),
      generator.makeValue(type),
    );
  return generator.random.pickItem([
    makeElementSet,
    makeElementSet,
    () =>
      makeVoidOp(
        `array.fill ${name}`,
        makeNonNullOperand(generator, name),
        makeStart(),
        generator.makeValue(type),
        makeLength(),
      ),
    () =>
      makeVoidOp(
        `array.copy ${name} ${name}`,
        makeNonNullOperand(generator, name),
        makeStart(),
        makeNonNullOperand(generator, name),
        makeStart(),
        makeLength(),
      ),
    () =>
      segment &&
      makeVoidOp(
        `array.init_data ${name} ${segment}`,
        makeNonNullOperand(generator, name),
        makeStart(),
        makeStart(),
        makeLength(),
      ),
  ])();
}

/** Generates accesses to an object that may not escape, through its type and supertypes, and possibly an alias. */
function makeLocalObjectAccesses(generator) {
  const struct = generator.random.pickItem(generator.types.structs);
  const views = generator.types.structs.filter(({ name }) => generator.types.getAncestors(struct.name).includes(name));
  const [object, other] = [
    generator.addLocal(makeRefType(struct.name, generator.random.nextBoolean(0.5))),
    generator.addLocal(makeRefType(struct.name)),
  ];
  const makeNewObject = () => makeAllocation(generator.module, struct.name, (type) => generator.makeValue(type));
  const makeAlias = generator.random.pickItem([
    () => makeLocalGet(object),
    makeNewObject,
    () =>
      makeOp(
        other.type,
        `select (result ${other.type})`,
        makeLocalGet(object),
        makeNonNullOperand(generator, struct.name),
        generator.makeCondition(),
      ),
  ]);
  const steps = [makeLocalSet(object, makeNewObject()), makeLocalSet(other, makeAlias())];
  const makeAccess = () => {
    const field = pickField(generator, () => true, views);
    const target = makeLocalGet(generator.random.pickItem([object, object, other]));
    if (field.mutable && generator.random.nextBoolean(0.5)) return makeFieldSet(generator, field, target);
    return makeSequence(VOID, [
      makeFieldGet(generator, field, target),
      ...generator.consumeValues([getUnpackedType(field.type)]),
    ]);
  };
  const variants = [
    makeAccess,
    makeAccess,
    makeAccess,
    () => makeIf([], generator.makeCondition(), [makeAccess()]),
    () => generator.makeStatement(),
  ];
  return makeSequence(VOID, [
    ...steps,
    ...generator.random.generateList(2, 6, () => generator.random.pickItem(variants)()),
  ]);
}

function makeNewReference(generator, type) {
  const heap = getHeapType(type);
  if (!canAllocate(generator.module, heap)) return undefined;
  const struct = generator.types.structs.find(
    ({ name, fields }) => name === heap && fields.every((candidate) => isDefaultable(candidate.type)),
  );
  const array = generator.types.arrays.find(({ name, element }) => name === heap && isDefaultable(element.type));
  if ((struct || array) && generator.random.nextBoolean(0.3)) {
    const [resultType, length] = [makeRefType(heap, false), makeI32(ARRAY_LENGTH)];
    if (struct) return makeOp(resultType, `struct.new_default ${heap}`);
    const stored = array.element.type;
    const [data, elements] = [
      generator.random.pickItem(generator.module.passiveData),
      generator.random.pickItem(generator.module.passiveElements),
    ];
    if (data && !isRef(stored) && stored !== "v128")
      return makeOp(resultType, `array.new_data ${heap} ${data}`, makeMaskedValue(generator, 7), length);
    if (elements && stored === makeRefType("func"))
      return makeOp(resultType, `array.new_elem ${heap} ${elements}`, makeI32(0), length);
    return makeOp(resultType, `array.new_default ${heap}`, length);
  }
  return makeAllocation(generator.module, heap, (inner) => generator.makeValue(inner));
}

const isCastable = (generator, type) =>
  isRef(type) && ["any", "func"].includes(generator.types.getTopType(getHeapType(type)));
const pickCastableType = (generator) =>
  generator.random.pickItem(generator.types.pool.filter((type) => isCastable(generator, type)));
const pickSupertype = (generator, type) =>
  makeRefType(
    generator.random.pickItem(generator.types.getAncestors(getHeapType(type))),
    isNullable(type) || generator.random.nextBoolean(0.6),
  );

function makeCast(generator, type) {
  if (!isCastable(generator, type)) return undefined;
  const wider = pickSupertype(generator, type);
  let value = generator.shouldOmitTrapGuard()
    ? generator.makeValue(wider)
    : upcastValue(generator, generator.makeValue(type), wider);
  if (generator.random.nextBoolean(0.3)) value = makeOp(OTHER, `ref.cast ${pickSupertype(generator, type)}`, value);
  return makeOp(type, `ref.cast ${type}`, value);
}

function makeGuardedCast(generator, type) {
  if (!isCastable(generator, type)) return undefined;
  const local = generator.addLocal(makeRefType(getHeapType(pickSupertype(generator, type))));
  const test = makeOp(
    "i32",
    `ref.test ${type}`,
    makeOp(local.type, `local.tee ${local.name}`, generator.makeValue(local.type)),
  );
  return makeIf([type], test, [makeOp(type, `ref.cast ${type}`, makeLocalGet(local))], [generator.makeValue(type)]);
}

function makeBranchOnCast(generator, type) {
  if (!isCastable(generator, type)) return undefined;
  const wider = pickSupertype(generator, type);
  return generateWithLabel(generator, [type], (done) => {
    const source = generator.makeValue(wider);
    if (generator.random.nextBoolean(0.5))
      return makeBlock(
        done,
        [type],
        [
          makeVoidOp("drop", makeOp(OTHER, `br_on_cast ${done} ${wider} ${type}`, source)),
          ...generator.makeArm([type]),
        ],
      );
    const failed = generator.createLabel();
    const castBlock = makeBlock(
      failed,
      [wider],
      [makeVoidOp(`br ${done}`, makeOp(type, `br_on_cast_fail ${failed} ${wider} ${type}`, source))],
    );
    return makeBlock(done, [type], [castBlock, ...generator.consumeValues([wider]), ...generator.makeArm([type])]);
  });
}

function makeNullCheck(generator, type) {
  const heap = getHeapType(type);
  if (generator.shouldOmitTrapGuard()) return makeOp(type, "ref.as_non_null", generator.makeValue(makeRefType(heap)));
  if (canAllocate(generator.module, heap) && generator.random.nextBoolean(0.3))
    return makeOp(
      type,
      "ref.as_non_null",
      upcastValue(generator, makeConstant(generator.module, makeRefType(heap, false)), makeRefType(heap)),
    );
  return generateWithLabel(generator, [type], (done) =>
    makeBlock(
      done,
      [type],
      [makeVoidOp(`br_on_non_null ${done}`, generator.makeValue(makeRefType(heap))), ...generator.makeArm([type])],
    ),
  );
}

function makeBranchOnNull(generator, type) {
  const label = generator.pickLabel();
  if (!label) return undefined;
  const local = generator.addLocal(makeRefType(getHeapType(type)));
  const node = makeOp(
    label.types.length > 0 ? OTHER : type,
    `br_on_null ${label.name}`,
    ...generator.makeValues(label.types),
    generator.makeValue(local.type),
  );
  if (label.types.length === 0) return node;
  const drops = label.types.map(() => makeOp(OTHER, "drop"));
  return makeSequence(type, [
    node,
    makeOp(OTHER, `local.set ${local.name}`),
    ...drops,
    makeOp(type, "ref.as_non_null", makeLocalGet(local)),
  ]);
}

function makeExternConversion(generator, type) {
  const [from, name] = getHeapType(type) === "any" ? ["extern", "any.convert_extern"] : ["any", "extern.convert_any"];
  return makeOp(type, name, generator.makeValue(makeRefType(from, isNullable(type))));
}

function makeTypeTest(generator) {
  const type = pickCastableType(generator);
  return makeOp(
    "i32",
    `ref.test ${type}`,
    generator.makeValue(pickSupertype(generator, makeRefType(getHeapType(type)))),
  );
}

function makeLengthOrI31Get(generator) {
  const array = generator.random.nextBoolean(0.5) && generator.random.pickItem(generator.types.arrays);
  return array
    ? makeOp("i32", "array.len", makeNonNullOperand(generator, array.name))
    : makeOp("i32", `i31.get_${generator.random.pickItem(["s", "u"])}`, makeNonNullOperand(generator, "i31"));
}

export const conditions = [
  {
    weight: 1,
    requiredFeature: "reference-types",
    makeNode: (generator) =>
      makeOp("i32", "ref.is_null", generator.makeValue(generator.random.pickItem(generator.types.pool.filter(isRef)))),
  },
  { weight: 2, requiredFeature: "gc", makeNode: makeTypeTest },
  {
    weight: 1.5,
    requiredFeature: "gc",
    makeNode: (generator) =>
      makeOp("i32", "ref.eq", generator.makeValue(makeRefType("eq")), generator.makeValue(makeRefType("eq"))),
  },
];

export const productions = [
  { weight: 6, canProduce: isValue, requiredFeature: "gc", makeNode: makeHeapRead },
  { weight: 1, canProduce: (type) => type === "i32", requiredFeature: "gc", makeNode: makeLengthOrI31Get },
  { weight: 4, canProduce: isVoid, requiredFeature: "gc", hasEffects: true, makeNode: makeFieldWrite },
  { weight: 2, canProduce: isVoid, requiredFeature: "gc", hasEffects: true, makeNode: makeArrayWrite },
  { weight: 3, canProduce: isVoid, requiredFeature: "gc", makeNode: makeLocalObjectAccesses },
  { weight: 8, canProduce: isRef, makeNode: makeNewReference },
  { weight: 3, canProduce: isRef, requiredFeature: "gc", makeNode: makeCast },
  { weight: 2, canProduce: isRef, requiredFeature: "gc", makeNode: makeGuardedCast },
  { weight: 3, canProduce: isRef, requiredFeature: "gc", makeNode: makeBranchOnCast },
  { weight: 4, canProduce: isRef, requiredFeature: "typed-references", makeNode: makeNullCheck },
  { weight: 1, canProduce: isRef, requiredFeature: "typed-references", makeNode: makeBranchOnNull },
  {
    weight: 3,
    canProduce: (type) => isRef(type) && ["any", "extern"].includes(getHeapType(type)),
    requiredFeature: "gc",
    makeNode: makeExternConversion,
  },
];
