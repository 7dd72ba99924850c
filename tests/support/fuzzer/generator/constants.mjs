// Constants, biased toward the boundary values at which rewrites fail.
import { makeOp } from "./tree.mjs";
import { getBitWidth, getHeapType, getUnpackedType, isFloat, isNullable, isRef, makeRefType } from "./types.mjs";

/** Every array has at least this many elements, so that a masked index is in range. */
export const ARRAY_LENGTH = 4;

const FLOATS =
  `0 -0 0 -0 1 -1 1 2 0.5 -0.5 1.5 2.5 -2.5 0.1 3 4 0.25 inf -inf nan -nan nan:0x1 -nan:0x200000 nan:0x400001
  0x1p-149 0x1p-126 0x1p23 0x1p24 0x1p31 -0x1p31 0x1p32 0x1p52 0x1p53 0x1p63 -0x1p63 0x1p64 0x1p127 0x1.fffffep127
  2147483647 -2147483649 -2147483648.5 4294967295.5 0.49999999999999994 -0.9`.split(/\s+/);

export function pickInteger(random, width) {
  const pickPowerOfTwo = () =>
    1n <<
    BigInt(
      random.nextBoolean(0.6) ? random.pickItem([7, 8, 15, 16, 31, 32, width - 1]) : random.nextIntegerBelow(width),
    );
  const makers = [
    () => BigInt(random.nextIntegerBelow(2)),
    () => BigInt(random.nextIntegerBetween(-1, 4)),
    () => BigInt(random.nextIntegerBetween(-2, 10)),
    () => BigInt(random.pickItem([8, 16, 24, 31, 32, 33, 48, 56, 63, 64, 65])),
    () => BigInt(random.nextIntegerBetween(-130, 260)),
    () => pickPowerOfTwo() - BigInt(random.nextIntegerBelow(2)),
    () => (random.nextBoolean(0.5) ? pickPowerOfTwo() : -pickPowerOfTwo()) + BigInt(random.nextIntegerBetween(-1, 1)),
    () => random.nextU64(),
  ];
  return BigInt.asIntN(width, random.pickItem(makers)());
}

export function pickLiteral(random, type) {
  if (isFloat(type))
    return random.nextBoolean(0.75) ? random.pickItem(FLOATS) : `${random.nextIntegerBetween(-4000, 4000) / 16}`;
  if (type !== "v128") return `${pickInteger(random, getBitWidth(type))}`;
  const [lane, count] = random.pickItem([
    ["i8", 16],
    ["i16", 8],
    ["i32", 4],
    ["i64", 2],
    ["f32", 4],
    ["f64", 2],
  ]);
  const splat = random.nextBoolean(0.4) ? pickLiteral(random, lane) : undefined;
  return `${lane}x${count} ${random.generateList(count, count, () => splat ?? pickLiteral(random, lane)).join(" ")}`;
}

/**
 * Generates a numeric constant of `type` that `cloneFunction` may replace, to produce functions that differ only in
 * constants.
 */
export const makeNumber = (random, type) => ({
  ...makeOp(type, `${type}.const ${pickLiteral(random, type)}`),
  isReplaceable: true,
});

/** Some fields are almost always initialized to one constant per type, like class ids, which `closedWorld` may fold. */
function makeDominantValue(module, struct, index, type) {
  const { random } = module;
  const key = `${struct} ${index}`;
  if (!module.dominantFieldValues.has(key))
    module.dominantFieldValues.set(key, !isRef(type) && random.nextBoolean(0.5) && pickLiteral(random, type));
  const value = module.dominantFieldValues.get(key);
  return value && random.nextBoolean(0.97) ? makeOp(type, `${type}.const ${value}`) : undefined;
}

/** Generates a non-null reference to `heap`, with contents from `makeOperand(type)`. */
export function makeAllocation(module, heap, makeOperand) {
  const { random, types } = module;
  const isSubtype = (name) => types.getAncestors(name).includes(heap);
  const makeNonNullOp = (name, text, ...args) => makeOp(makeRefType(name, false), text, ...args);
  if (heap === "extern") return makeNonNullOp(heap, "extern.convert_any", makeOperand(makeRefType("i31", false)));
  if (types.getTopType(heap) === "func") {
    const target = random.pickItem(
      module.functions.filter((candidate) => candidate.isAddressable && isSubtype(candidate.signature.name)),
    );
    module.declareFunction(target);
    return makeNonNullOp(heap, `ref.func ${target.name}`);
  }
  const candidates = [{ name: "i31" }, ...types.structs, ...types.arrays].filter(({ name }) => isSubtype(name));
  // A subtype may have a field of its supertype, so above an `allocationDepth` of 2 only the first candidate guarantees
  // that the recursion terminates.
  const { name, fields, element } = module.allocationDepth > 2 ? candidates[0] : random.pickItem(candidates);
  module.allocationDepth++;
  let result;
  if (fields) {
    result = makeNonNullOp(
      name,
      `struct.new ${name}`,
      ...fields.map(
        ({ type }, index) =>
          makeDominantValue(module, name, index, getUnpackedType(type)) ?? makeOperand(getUnpackedType(type)),
      ),
    );
  } else if (element) {
    const length = makeOp("i32", `i32.const ${ARRAY_LENGTH + random.nextIntegerBelow(2)}`);
    const makeElement = () => makeOperand(getUnpackedType(element.type));
    result = random.nextBoolean(0.7)
      ? makeNonNullOp(name, `array.new ${name}`, makeElement(), length)
      : makeNonNullOp(
          name,
          `array.new_fixed ${name} ${ARRAY_LENGTH}`,
          ...random.generateList(ARRAY_LENGTH, ARRAY_LENGTH, makeElement),
        );
  } else {
    result = makeNonNullOp(name, "ref.i31", makeOperand("i32"));
  }
  module.allocationDepth--;
  return result;
}

export function canAllocate(module, heap) {
  return heap !== "exn" && (heap !== "extern" || module.features.has("gc"));
}

/** Generates a constant expression of `type`. */
export function makeConstant(module, type) {
  if (!isRef(type)) return makeNumber(module.random, type);
  const heap = getHeapType(type);
  const prefersNull = module.allocationDepth > 1 || !canAllocate(module, heap) || module.random.nextBoolean(0.35);
  if (isNullable(type) && prefersNull) return makeOp(type, `ref.null ${heap}`);
  return makeAllocation(module, heap, (inner) => makeConstant(module, inner));
}
