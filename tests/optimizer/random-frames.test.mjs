// The fuzzer's modules violate the assumption of `privateStack`. The modules generated here satisfy it: each function
// writes its stack frame before reading it.
import { test } from "node:test";
import { assembleFields, assertEqual, forEachOutput, instantiateWithHost, LOG, MEMORY } from "../support/harness.mjs";
import { Random } from "../support/random.mjs";

const FRAME_SIZE = 32;
const FUNCTION_COUNT = 6;
const SEED_COUNT = Number(process.env.FRAME_SEEDS ?? 12);
const KINDS = [
  { size: 4, type: "i32", store: "store", loads: ["load"] },
  { size: 8, type: "i64", store: "store", loads: ["load"] },
  { size: 1, type: "i32", store: "store8", loads: ["load8_s", "load8_u"] },
  { size: 2, type: "i32", store: "store16", loads: ["load16_s", "load16_u"] },
  { size: 4, type: "i64", store: "store32", loads: ["load32_s", "load32_u"] },
];

function generateLayout(random) {
  const slots = [];
  for (let offset = 0; offset < FRAME_SIZE; offset += slots.at(-1).size)
    slots.push({ offset, ...random.pickItem(KINDS.filter(({ size }) => offset + size <= FRAME_SIZE)) });
  return slots;
}

function generateFunction(random, index) {
  const slots = generateLayout(random);
  const isLeaf = index === 0 || random.nextBoolean(0.2);
  const escapes = !isLeaf && random.nextBoolean(0.3);
  const formatAddress = (offset) => `(i32.add (local.get $frame) (i32.const ${offset}))`;
  const formatLocation = ({ offset }) =>
    random.nextBoolean(0.5) ? `offset=${offset} (local.get $frame)` : formatAddress(offset);
  const pickSlot = () =>
    random.nextBoolean(0.04)
      ? { offset: random.nextIntegerBelow(FRAME_SIZE - 7), ...random.pickItem(KINDS) }
      : random.pickItem(slots);
  const formatStore = (slot, value) =>
    `(${slot.type}.${slot.store} ${formatLocation(slot)} ${slot.type === "i64" ? `(i64.mul (i64.const -0x12345) (i64.extend_i32_s ${value}))` : value})`;
  const formatLoad = (slot = pickSlot()) => {
    const text = `(${slot.type}.${random.pickItem(slot.loads)} ${formatLocation(slot)})`;
    return slot.type === "i64" ? `(i32.wrap_i64 (i64.shr_u ${text} (i64.const 9)))` : text;
  };
  const formatValue = () => `(i32.add (i32.mul ${formatLoad()} (i32.const 77)) (local.get $seed))`;
  const formatOddTest = () => `(i32.and ${formatValue()} (i32.const 1))`;
  const restore = "(global.set 0 (local.get $frame))";
  const formatStatements = (depth) => random.generateList(1, 4, () => formatStatement(depth)).join(" ");
  const formatStatement = (depth) =>
    random.pickItem([
      () => formatStore(pickSlot(), formatValue()),
      () =>
        formatStore(pickSlot(), isLeaf ? formatValue() : `(call $f${random.nextIntegerBelow(index)} ${formatValue()})`),
      () => (isLeaf ? "" : `(call $log ${formatLoad()})`),
      () => (escapes ? `(call $bump ${formatAddress(random.nextIntegerBelow(FRAME_SIZE))})` : ""),
      () =>
        random.nextBoolean(0.1)
          ? `(memory.fill ${formatAddress(random.nextIntegerBelow(FRAME_SIZE - 5))} ${formatValue()} (i32.const 5))`
          : "",
      () => (random.nextBoolean(0.2) ? `(if ${formatOddTest()} (then (throw $oops)))` : ""),
      () =>
        depth > 0
          ? `(if ${formatOddTest()} (then ${formatStatements(depth - 1)}) (else ${formatStatements(depth - 1)}))`
          : "",
      () =>
        depth > 0
          ? `(loop ${formatStatements(depth - 1)} (br_if 0 (i32.and (local.tee $turn (i32.add (local.get $turn) (i32.const 1))) (i32.const 1))))`
          : "",
      () =>
        depth > 0 && !isLeaf && random.nextBoolean(0.4)
          ? `try ${formatStatements(depth - 1)} catch_all ${restore} end`
          : "",
    ])();
  return `(func $f${index} (param $seed i32) (result i32) (local $frame i32) (local $turn i32)
    (local.set $frame (i32.sub (global.get 0) (i32.const ${FRAME_SIZE}))) ${isLeaf ? "" : restore}
    ${slots.map((slot) => formatStore(slot, `(i32.mul (local.get $seed) (i32.const ${random.nextIntegerBetween(1, 999)}))`)).join(" ")}
    ${formatStatements(1)} ${formatStatements(1)} (i32.xor ${formatLoad()} ${formatLoad()}) ${isLeaf ? "" : `(global.set 0 ${formatAddress(FRAME_SIZE)})`})`;
}

function observeRun(bytes) {
  const observations = [];
  const { f, sp } = instantiateWithHost(bytes, { log: (value) => void observations.push(value) });
  for (const seed of [0, 1, 2, 1001, -77]) {
    sp.value = 4096;
    try {
      observations.push(f(seed), sp.value);
    } catch (error) {
      observations.push(error.constructor.name);
    }
  }
  return observations;
}

test("random frames return the same results under privateStack", async () => {
  for (let seed = 1; seed <= SEED_COUNT; seed++) {
    const random = new Random(seed);
    const input = await assembleFields(`${LOG} ${MEMORY} (global (export "sp") (mut i32) (i32.const 4096)) (tag $oops)
      (func $bump (param i32) (i32.store8 (local.get 0) (i32.add (i32.load8_u (local.get 0)) (i32.const 1))))
      ${Array.from({ length: FUNCTION_COUNT }, (_, index) => generateFunction(random, index)).join("\n")}
      (export "f" (func $f${FUNCTION_COUNT - 1}))`);
    const expected = observeRun(input);
    await forEachOutput(input, (bytes) => assertEqual(observeRun(bytes), expected, `seed ${seed}`), {
      privateStack: true,
    });
  }
});
