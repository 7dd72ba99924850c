// Generates loads and stores of every width, plain and atomic, at the same or adjacent addresses.
import { toAddressType } from "../generator/memory.mjs";
import { cloneNode, makeI32, makeLocalGet, makeOp, makeVoidOp } from "../generator/tree.mjs";
import { getBitWidth, isInteger } from "../generator/types.mjs";

const PAGE_SIZE = 65536;
/** The number of bytes that the code from `makeObservations` logs and overwrites. */
const OBSERVED_BYTE_COUNT = 24;

function getAccessTypes({ features }) {
  const floats = features.has("floats") ? ["f32", "f64"] : [];
  return ["i32", "i32", "i32", "i64", "i64", "i64", ...floats, ...(features.has("simd") ? ["v128"] : [])];
}

/** Picks an address that is constant, bounded, unknown, at the end of the memory, or in bounds only after wrapping. */
function pickAddress(generator) {
  const { random } = generator;
  const unknown = makeLocalGet(generator.pickParam("i32"));
  const makeBoundedAddress = (mask, base) =>
    makeOp("i32", "i32.add", makeOp("i32", "i32.and", unknown, makeI32(mask)), makeI32(base));
  return random.pickWeightedItem([
    { weight: 3, node: makeI32(random.pickItem([0, 8])) },
    { weight: 3, node: makeBoundedAddress(8, 0) },
    { weight: 4, node: unknown },
    { weight: 1.5, node: makeBoundedAddress(1, PAGE_SIZE - random.pickItem([1, 2, 4, 8])) },
    { weight: 0.7, node: makeBoundedAddress(1, -1) },
  ]).node;
}

function createMemoryLocation(generator, memory, address, type, width) {
  const { random } = generator;
  const isAtomic = isInteger(type) && generator.hasFeature("threads") && random.nextBoolean(0.08);
  const offset = random.nextBoolean(0.7) ? 0 : random.pickItem([1, 2, 4, 8]);
  const isAdded = offset > 0 && random.nextBoolean(0.3);
  const makeAddress = () =>
    toAddressType(memory, isAdded ? makeOp("i32", "i32.add", cloneNode(address), makeI32(offset)) : cloneNode(address));
  const immediates = `${memory.name} offset=${isAdded ? 0 : offset}`;
  const suffix = width < getBitWidth(type) ? width : "";
  const sign = suffix && (isAtomic || random.nextBoolean(0.6) ? "_u" : "_s");
  const formatMnemonic = (verb) => `${type}.${isAtomic ? "atomic." : ""}${verb}${suffix}`;
  return {
    type,
    makeRead: () => makeOp(type, `${formatMnemonic("load")}${sign} ${immediates}`, makeAddress()),
    makeWrite: (value) => makeVoidOp(`${formatMnemonic("store")} ${immediates}`, makeAddress(), value),
  };
}

function makeClobber(generator, memory, other, address) {
  const { random } = generator;
  const makeAddress = (space) => toAddressType(space, cloneNode(address));
  const length = makeI32(random.pickItem([1, 2, 3, 4, 8]));
  const copied = toAddressType({ is64: memory.is64 && other.is64 }, length);
  const choices = {
    "bulk-memory": [
      () =>
        makeVoidOp(
          `memory.fill ${memory.name}`,
          makeAddress(memory),
          generator.makeLeaf("i32"),
          toAddressType(memory, length),
        ),
      () =>
        makeVoidOp(
          `memory.copy ${memory.name} ${other.name}`,
          makeAddress(memory),
          toAddressType(other, makeI32(random.nextIntegerBelow(9))),
          copied,
        ),
    ],
    threads: [
      () => makeVoidOp("atomic.fence"),
      () =>
        makeVoidOp(
          "drop",
          makeOp(
            "i32",
            `i32.atomic.rmw8.xchg_u ${memory.name}`,
            makeAddress(memory),
            generator.pickConvertedValue("i32"),
          ),
        ),
    ],
    simd: [
      () =>
        makeVoidOp(
          `v128.store16_lane ${memory.name} ${random.nextIntegerBelow(8)}`,
          makeAddress(memory),
          generator.pickConvertedValue("v128"),
        ),
    ],
  };
  return random.pickItem(
    Object.entries(choices).flatMap(([feature, makers]) => (generator.hasFeature(feature) ? makers : [])),
  )?.();
}

/** Logs the first bytes of `memory`, and overwrites them with values of mixed signs. */
function makeObservations(generator, memory) {
  const makeAddress = (index) => toAddressType(memory, makeI32(index * 8));
  const indices = [...Array(OBSERVED_BYTE_COUNT / 8).keys()];
  const makeLoad = (index) => makeOp("i64", `i64.load ${memory.name}`, makeAddress(index));
  const makeNewValue = () =>
    makeOp(
      "i64",
      "i64.xor",
      makeLocalGet(generator.pickParam("i64")),
      makeOp("i64", `i64.const ${generator.random.nextU64()}`),
    );
  const checksums = memory.isVisible
    ? []
    : [indices.map(makeLoad).reduce((sum, word) => makeOp("i64", "i64.add", sum, word))];
  return [
    ...checksums,
    ...indices.map((index) => makeVoidOp(`i64.store ${memory.name}`, makeAddress(index), makeNewValue())),
  ];
}

export const prepareMemory = (module) => (generator) => {
  const { random } = module;
  const [memory, other] = [random.pickItem(module.memories), random.pickItem(module.memories)];
  const address = pickAddress(generator);
  const pickWidth = () => random.pickItem([8, 16, 32, 64]);
  const dominantWidth = pickWidth();
  return {
    pickLocation() {
      const type = random.pickItem(getAccessTypes(module));
      const width = isInteger(type) ? (random.nextBoolean(0.7) ? dominantWidth : pickWidth()) : getBitWidth(type);
      return createMemoryLocation(generator, random.nextBoolean(0.85) ? memory : other, address, type, width);
    },
    makeClobber: () => makeClobber(generator, memory, other, address),
    makeObservations: (observer) => makeObservations(observer, memory),
  };
};
