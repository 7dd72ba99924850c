// Wide arithmetic, which no engine runs yet. The reference run calls functions that emulate it.
import { makeOp, makeSequence, OTHER } from "./tree.mjs";

const OPERAND_COUNTS = { add128: 4, sub128: 4, mul_wide_u: 2, mul_wide_s: 2 };

/** The emulation functions. They multiply by shift-and-add, independently of the lowering's partial products. */
const EMULATION = `
  (func $i64.add128 (param i64 i64 i64 i64) (result i64 i64)
    (local.tee 0 (i64.add (local.get 0) (local.get 2)))
    (i64.add (i64.add (local.get 1) (local.get 3)) (i64.extend_i32_u (i64.lt_u (local.get 0) (local.get 2)))))
  (func $i64.sub128 (param i64 i64 i64 i64) (result i64 i64)
    (call $i64.add128 (local.get 0) (local.get 1)
      (i64.xor (local.get 2) (i64.const -1)) (i64.xor (local.get 3) (i64.const -1)))
    (call $i64.add128 (i64.const 1) (i64.const 0)))
  (func $multiply128 (param $low i64) (param $high i64) (param $factor i64) (result i64 i64) (local $sum i64) (local $sumHigh i64)
    (loop $next
      (if (i32.wrap_i64 (i64.and (local.get $factor) (i64.const 1)))
        (then (call $i64.add128 (local.get $sum) (local.get $sumHigh) (local.get $low) (local.get $high))
          (local.set $sumHigh) (local.set $sum)))
      (call $i64.add128 (local.get $low) (local.get $high) (local.get $low) (local.get $high))
      (local.set $high) (local.set $low)
      (br_if $next (i64.ne (local.tee $factor (i64.shr_u (local.get $factor) (i64.const 1))) (i64.const 0))))
    (local.get $sum) (local.get $sumHigh))
  (func $i64.mul_wide_u (param i64 i64) (result i64 i64) (call $multiply128 (local.get 0) (i64.const 0) (local.get 1)))
  (func $i64.mul_wide_s (param i64 i64) (result i64 i64)
    (call $multiply128 (local.get 0) (i64.shr_s (local.get 0) (i64.const 63)) (local.get 1))
    (call $i64.sub128 (i64.const 0) (i64.and (local.get 0) (i64.shr_s (local.get 1) (i64.const 63)))))`;

export const WIDE_INSTRUCTION = /\bi64\.(add128|sub128|mul_wide_[su])\b/g;

/** Returns `text` with each wide instruction replaced by a call to its emulation. */
export const emulateWideArithmetic = (text) =>
  text.replace(WIDE_INSTRUCTION, "call $$$&").replace(/\)\s*$/, () => `${EMULATION})`);

function makeWideOperation(generator) {
  const [name, operandCount] = generator.random.pickItem(Object.entries(OPERAND_COUNTS));
  const operation = makeOp(OTHER, `i64.${name}`, ...generator.makeValues(Array(operandCount).fill("i64")));
  return makeSequence("i64", [operation, ...generator.consumeValues(["i64"])]);
}

export const productions = [{ weight: 10, canProduce: (type) => type === "i64", makeNode: makeWideOperation }];
