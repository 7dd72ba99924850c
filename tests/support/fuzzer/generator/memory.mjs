// Memory accesses. Most are in the first few hundred bytes, near one base address, so that they often alias.
import { makeDeterministicValue } from "./numbers.mjs";
import { cloneNode, makeI32, makeLocalGet, makeLocalSet, makeOp, makeSequence, makeVoidOp, VOID } from "./tree.mjs";
import { getBitWidth, isFloat, isInteger, isRef } from "./types.mjs";
import { isVoid } from "./variables.mjs";

/** Converts the i32 `value` to the address type of `space`, which is a memory or a table. */
export const toAddressType = (space, value) => (space.is64 ? makeOp("i64", "i64.extend_i32_u", value) : value);
export const makeI32Result = (space, text, ...args) =>
  space.is64 ? makeOp("i32", "i32.wrap_i64", makeOp("i64", text, ...args)) : makeOp("i32", text, ...args);
export const makeMaskedValue = (generator, mask) =>
  generator.random.nextBoolean(0.5)
    ? makeI32(generator.random.nextU32() & mask)
    : makeOp("i32", "i32.and", generator.makeValue("i32"), makeI32(mask));

function makeAddress(generator, memory, step = 1) {
  const makeSmallOffset = () =>
    makeI32(generator.random.nextIntegerBelow(5) * Math.max(step, generator.random.pickItem([1, 4, 4])));
  if (generator.shouldOmitTrapGuard()) {
    const unguarded = [
      () => generator.makeValue("i32"),
      () => makeI32(65536 - generator.random.nextIntegerBelow(18)),
      () => makeOp("i32", "i32.sub", makeLocalGet(generator.base), makeSmallOffset()),
    ];
    return memory.is64 && generator.random.nextBoolean(0.3)
      ? generator.makeValue("i64")
      : toAddressType(memory, generator.random.pickItem(unguarded)());
  }
  const inBounds = [
    () => makeLocalGet(generator.base),
    () => makeLocalGet(generator.base),
    () => makeOp("i32", "i32.add", makeLocalGet(generator.base), makeSmallOffset()),
    // The i32 addition overflows to an address that is in bounds.
    () => makeOp("i32", "i32.add", makeOp("i32", "i32.sub", makeLocalGet(generator.base), makeI32(128)), makeI32(136)),
    makeSmallOffset,
    () => makeMaskedValue(generator, 0x3f & -step),
  ];
  return toAddressType(memory, generator.random.pickItem(inBounds)());
}

function formatImmediates(generator, memory, bytes, isAtomic) {
  const largeOffset = generator.random.pickItem([65528, 2 ** 31, 2 ** 32 - 8, memory.is64 ? 2 ** 32 : 65536]);
  const offset = generator.shouldOmitTrapGuard()
    ? largeOffset
    : generator.random.pickItem([0, 0, 0, 8, 16, bytes, isAtomic ? 0 : generator.random.nextIntegerBelow(9)]);
  const align =
    !isAtomic && generator.random.nextBoolean(0.25)
      ? ` align=${2 ** generator.random.nextIntegerBelow(Math.log2(bytes) + 1)}`
      : "";
  return `${memory.name} offset=${offset}${align}`;
}

/** Picks the bit width of an access of `type`, and returns it with its mnemonic suffix. */
function pickWidth(generator, type) {
  const width =
    isInteger(type) && generator.random.nextBoolean(0.45) ? generator.random.pickItem([8, 16, 32]) : getBitWidth(type);
  return [width, width === getBitWidth(type) ? "" : `${width}`];
}

const pickMemory = (generator) => generator.random.pickItem(generator.module.memories);

function makeLoad(
  generator,
  type,
  memory = pickMemory(generator),
  at = makeAddress(generator, memory),
  offset = undefined,
) {
  const [width, suffix] = pickWidth(generator, type);
  const name = `${type}.load${suffix && `${suffix}_${generator.random.pickItem(["s", "u"])}`}`;
  return makeOp(type, `${name} ${offset ?? formatImmediates(generator, memory, width / 8)}`, at);
}

function makeStore(
  generator,
  type,
  memory = pickMemory(generator),
  at = makeAddress(generator, memory),
  offset = undefined,
) {
  const [width, suffix] = pickWidth(generator, type);
  return makeVoidOp(
    `${type}.store${suffix} ${offset ?? formatImmediates(generator, memory, width / 8)}`,
    at,
    makeDeterministicValue(generator, type),
  );
}

const isStorable = (type) => type !== VOID && !isRef(type);
const pickStorableType = (generator) => generator.random.pickItem(generator.types.pool.filter(isStorable));

/** Generates stores and loads at the same or adjacent addresses, interleaved with other code. */
function makeAccessCluster(generator) {
  const memory = pickMemory(generator);
  const at = toAddressType(
    memory,
    generator.random.nextBoolean(0.7) ? makeLocalGet(generator.base) : makeI32(generator.random.nextIntegerBelow(32)),
  );
  const dominantType = pickStorableType(generator);
  const makeAccess = () => {
    const type = generator.random.nextBoolean(0.75) ? dominantType : pickStorableType(generator);
    const offset = `${memory.name} offset=${generator.random.pickItem([0, 0, 0, 1, 2, 4, 4, 8])}`;
    if (generator.random.nextBoolean(0.55)) return makeStore(generator, type, memory, cloneNode(at), offset);
    return makeSequence(VOID, [
      makeLoad(generator, type, memory, cloneNode(at), offset),
      ...generator.consumeValues([type]),
    ]);
  };
  return makeSequence(
    VOID,
    generator.random.generateList(2, 5, () =>
      generator.random.nextBoolean(0.2) ? generator.makeStatement() : makeAccess(),
    ),
  );
}

function makeVectorAccess(generator, type) {
  const memory = pickMemory(generator);
  const width = generator.random.pickItem([8, 16, 32, 64]);
  const at = makeAddress(generator, memory);
  const lane = `${width}_lane ${formatImmediates(generator, memory, width / 8)} ${generator.random.nextIntegerBelow(128 / width)}`;
  if (type === VOID) return makeVoidOp(`v128.store${lane}`, at, generator.makeValue("v128"));
  if (generator.random.nextBoolean(0.3)) return makeOp(type, `v128.load${lane}`, at, generator.makeValue("v128"));
  const [name, bytes] = generator.random.pickItem([
    [`${width}_splat`, width / 8],
    [`${Math.max(width, 32)}_zero`, Math.max(width, 32) / 8],
    [`${generator.random.pickItem(["8x8", "16x4", "32x2"])}_${generator.random.pickItem(["s", "u"])}`, 8],
  ]);
  return makeOp(type, `v128.load${name} ${formatImmediates(generator, memory, bytes)}`, at);
}

function makeAtomicAccess(generator, resultType) {
  const memory = pickMemory(generator);
  const type = resultType || generator.random.pickItem(["i32", "i64"]);
  const [width, suffix] = pickWidth(generator, type);
  const makeAccess = (result, name, operands) =>
    makeOp(
      result,
      `${type}.atomic.${name} ${formatImmediates(generator, memory, width / 8, true)}`,
      makeAddress(generator, memory, 8),
      ...generator.makeValues(operands),
    );
  const unsigned = suffix && "_u";
  if (resultType === VOID)
    return generator.random.nextBoolean(0.2) ? makeVoidOp("atomic.fence") : makeAccess(VOID, `store${suffix}`, [type]);
  if (generator.random.nextBoolean(0.35)) return makeAccess(type, `load${suffix}${unsigned}`, []);
  const name = generator.random.pickItem(["add", "sub", "and", "or", "xor", "xchg", "cmpxchg"]);
  return makeAccess(type, `rmw${suffix}.${name}${unsigned}`, name === "cmpxchg" ? [type, type] : [type]);
}

function makeWaitOrNotifyOp(generator) {
  const memory = pickMemory(generator);
  const at = makeAddress(generator, memory, 8);
  if (!memory.isShared || generator.random.nextBoolean(0.5))
    return makeOp("i32", `memory.atomic.notify ${memory.name}`, at, generator.makeValue("i32"));
  const type = generator.random.pickItem(["i32", "i64"]);
  return makeOp(
    "i32",
    `memory.atomic.wait${getBitWidth(type)} ${memory.name}`,
    at,
    generator.makeValue(type),
    makeOp("i64", "i64.const 0"),
  );
}

function makeBulkOperation(generator) {
  const [memory, source] = [pickMemory(generator), pickMemory(generator)];
  const makeLength = () => {
    if (generator.shouldOmitTrapGuard()) return generator.makeValue("i32");
    return generator.random.nextBoolean(0.6)
      ? makeI32(generator.random.pickItem([0, 1, 2, 3, 4, 8, 12, 16, 32]))
      : makeMaskedValue(generator, 31);
  };
  const segment = generator.random.pickItem(generator.module.passiveData);
  const makeDestination = () => makeAddress(generator, memory);
  const makeCopy = () =>
    makeVoidOp(
      `memory.copy ${memory.name} ${source.name}`,
      makeDestination(),
      makeAddress(generator, source),
      toAddressType({ is64: memory.is64 && source.is64 }, makeLength()),
    );
  return generator.random.pickItem([
    makeCopy,
    makeCopy,
    () =>
      makeVoidOp(
        `memory.fill ${memory.name}`,
        makeDestination(),
        generator.makeValue("i32"),
        toAddressType(memory, makeLength()),
      ),
    () =>
      segment &&
      makeVoidOp(
        `memory.init ${memory.name} ${segment}`,
        makeDestination(),
        makeMaskedValue(generator, 7),
        makeLength(),
      ),
    () =>
      segment &&
      generator.module.guardOmissionChance > 0 &&
      generator.random.nextBoolean(0.3) &&
      makeVoidOp(`data.drop ${segment}`),
  ])();
}

function makeSizeOrGrowOp(generator) {
  const memory = pickMemory(generator);
  if (generator.func.isPure || generator.random.nextBoolean(0.6))
    return makeI32Result(memory, `memory.size ${memory.name}`);
  return makeI32Result(memory, `memory.grow ${memory.name}`, toAddressType(memory, makeMaskedValue(generator, 1)));
}

/** Generates a float load and store, which must preserve the bits. */
function makeFloatCopy(generator) {
  const type = generator.random.pickItem(generator.types.pool.filter(isFloat));
  const memory = pickMemory(generator);
  return makeVoidOp(
    `${type}.store ${formatImmediates(generator, memory, getBitWidth(type) / 8)}`,
    makeAddress(generator, memory),
    makeLoad(generator, type),
  );
}

const isI32 = (type) => type === "i32";

export const productions = [
  { weight: 5, canProduce: isStorable, makeNode: (generator, type) => makeLoad(generator, type) },
  {
    weight: 6,
    canProduce: isVoid,
    hasEffects: true,
    makeNode: (generator) => makeStore(generator, pickStorableType(generator)),
  },
  { weight: 3, canProduce: isVoid, hasEffects: true, makeNode: makeAccessCluster },
  {
    weight: 1.5,
    canProduce: isVoid,
    makeNode: (generator) => makeLocalSet(generator.base, makeMaskedValue(generator, 0x38)),
  },
  { weight: 0.3, canProduce: isI32, makeNode: makeSizeOrGrowOp },
  { weight: 2, canProduce: isVoid, requiredFeature: "bulk-memory", hasEffects: true, makeNode: makeBulkOperation },
  { weight: 3, canProduce: (type) => type === "v128", makeNode: makeVectorAccess },
  { weight: 0.5, canProduce: isVoid, requiredFeature: "simd", hasEffects: true, makeNode: makeVectorAccess },
  {
    weight: 1.5,
    canProduce: (type) => isVoid(type) || isInteger(type),
    requiredFeature: "threads",
    hasEffects: true,
    makeNode: makeAtomicAccess,
  },
  { weight: 0.3, canProduce: isI32, requiredFeature: "threads", hasEffects: true, makeNode: makeWaitOrNotifyOp },
  { weight: 0.5, canProduce: isVoid, requiredFeature: "floats", hasEffects: true, makeNode: makeFloatCopy },
];
