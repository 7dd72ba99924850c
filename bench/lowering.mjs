// npm run bench:lowering [-- --quick] [--write]
// Measures the size overhead of lowering on real modules, and the time overhead per operation.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { parse } from "@bytecodealliance/jco";
import { optimize } from "../npm/dist/index.js";
import { installPackages, selectModules } from "./modules.mjs";
import { formatInteger, formatTable, publishResults } from "./tables.mjs";

const { values: options } = parseArgs({ options: { quick: { type: "boolean" }, write: { type: "boolean" } } });

/** @type {import("../npm/src/policy.js").Lowering[]} */
const LOWERINGS = ["js", "sign-ext", "nontrapping-fptoint", "bulk-memory"];
/** @type {import("../npm/src/policy.js").Lowering[]} */
const FEATURE_LOWERINGS = ["simd", "relaxed-simd", "wide-arithmetic", "multi-value", "tail-call", "legacy-exceptions"];
/** Excludes the feature lowerings other than `simd`, which the benchmark modules rarely need. */
const SIZE_LOWERINGS = [...LOWERINGS, ...FEATURE_LOWERINGS.filter((name) => name === "simd")];
const ITERATION_COUNT = 2_000_000;

async function measureSizeTable() {
  const rows = [];
  for (const { name, path } of selectModules()) {
    const sizes = [];
    for (const lower of [[], ...SIZE_LOWERINGS.map((lowering) => [lowering])])
      sizes.push((await optimize(readFileSync(path), { level: "Oz", lower })).bytes.length);
    const [baselineSize = 0, ...lowered] = sizes;
    rows.push([
      name,
      formatInteger(baselineSize),
      ...lowered.map((size) => `${size > baselineSize ? "+" : ""}${formatInteger(size - baselineSize)}`),
    ]);
  }
  return formatTable(["Module", "Bytes at Oz", ...SIZE_LOWERINGS.map((lowering) => `\`${lowering}\``)], rows);
}

const X = "(local.get $x)";
/** @param {number} bits */
const emitHighBits = (bits) => `(i64.or (i64.shr_u ${X} (i64.const ${64 - bits})) (i64.const 1))`;
const FLOAT = `(f64.mul (f64.convert_i64_s ${emitHighBits(30)}) (f64.const 0.001))`;
/** @param {string} instruction */
const emitBulkOperation = (instruction) =>
  `(${instruction} (i32.wrap_i64 ${emitHighBits(8)}) (i32.const 4096) (i32.wrap_i64 (i64.add ${emitHighBits(2)} (i64.const 253)))) ${X}`;

/** Each kernel produces an i64 that depends on the pseudorandom value `$x`. */
const KERNELS = {
  "`i64.mul`": `(i64.mul ${X} ${emitHighBits(60)})`,
  "`i64.div_u`, 32-bit operands": `(i64.div_u ${emitHighBits(32)} ${emitHighBits(12)})`,
  "`i64.div_u`, 64-bit operands": `(i64.div_u ${X} ${emitHighBits(20)})`,
  "`i64.rem_s`, 64-bit operands": `(i64.rem_s ${X} ${emitHighBits(20)})`,
  "`i64.rotl`": `(i64.rotl ${X} ${emitHighBits(6)})`,
  "`i64.popcnt`": `(i64.popcnt ${X})`,
  "`f64.nearest`": `(i64.reinterpret_f64 (f64.nearest ${FLOAT}))`,
  "`i64.trunc_sat_f64_s`": `(i64.trunc_sat_f64_s ${FLOAT})`,
  "`memory.copy`, about 256 bytes": emitBulkOperation("memory.copy"),
  "`memory.fill`, about 256 bytes": emitBulkOperation("memory.fill"),
};

const VECTOR = "(v128.load (i32.and (local.get $round) (i32.const 0xff0)))";
/** @param {string} vector */
const emitVectorStore = (vector) => `(v128.store (i32.wrap_i64 ${emitHighBits(12)}) ${vector}) ${X}`;
/**
 * Emits two mutually recursive functions that decrement their argument. The recursion prevents inlining.
 * @param {(calleeIndex: number) => string} emitCall
 */
const emitCountdownFunctions = (emitCall) =>
  [0, 1]
    .map(
      (index) => `(func $f${index} (param $x i64) (result i64)
      (if (i64.le_s ${X} (i64.const ${index})) (then (return ${X}))) (i64.sub ${X} (i64.const 1)) ${emitCall(1 - index)})`,
    )
    .join("");

/** Each value is `[kernel, additional module fields]`. */
const FEATURE_KERNELS = {
  "`simd`: load, `f32x4.mul`, store": [emitVectorStore(`(f32x4.mul ${VECTOR} ${VECTOR})`)],
  "`simd`: load, `i8x16.add_sat_u`, store": [
    emitVectorStore(`(i8x16.add_sat_u ${VECTOR} (i8x16.splat (local.get $round)))`),
  ],
  "`relaxed-simd`: `f32x4.relaxed_madd`": [emitVectorStore(`(f32x4.relaxed_madd ${VECTOR} ${VECTOR} ${VECTOR})`)],
  "`multi-value`: a call with two results": [
    `(i64.add (call $pair ${X}))`,
    `(func $pair (param $x i64) (result i64 i64) ${X} ${emitHighBits(9)})`,
  ],
  "`tail-call`: eight direct calls": [
    "(call $f0 (i64.const 8))",
    emitCountdownFunctions((calleeIndex) => `(return_call $f${calleeIndex})`),
  ],
  "`tail-call`: eight indirect calls": [
    "(call $f0 (i64.const 8))",
    `(table funcref (elem $f0 $f1)) ${emitCountdownFunctions(() => `(return_call_indirect (param i64) (result i64) (i32.eqz (i32.and (i32.wrap_i64 ${X}) (i32.const 1))))`)}`,
  ],
  "`legacy-exceptions`: a call in a `try`": [
    `try (result i64) (call $check ${X}) catch $error end`,
    `(tag $error (param i64)) (func $check (param $x i64) (result i64) (if (i64.eqz ${X}) (then (throw $error ${X}))) ${X})`,
  ],
};

/** @param {Uint8Array<ArrayBuffer>} bytes */
function measureNanosecondsPerIteration(bytes) {
  const runKernel = /** @type {() => bigint} */ (new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.run);
  const times = Array.from({ length: options.quick ? 1 : 6 }, () => {
    const start = performance.now();
    runKernel();
    return performance.now() - start;
  });
  return ((Math.min(...times) * 1e6) / ITERATION_COUNT).toFixed(1);
}

async function measureTimeTable() {
  const rows = [];
  for (const [name, parts] of Object.entries({ ...KERNELS, ...FEATURE_KERNELS })) {
    const [kernel, fields = ""] = [parts].flat();
    const lowerings =
      name in KERNELS ? LOWERINGS : FEATURE_LOWERINGS.filter((lowering) => name.startsWith(`\`${lowering}\``));
    const input = await parse(`(module (memory (export "memory") 1) ${fields}
      (func (export "run") (result i64) (local $x i64) (local $sum i64) (local $round i32)
        (loop $again
          (local.set $x (i64.add ${X} (i64.const 0x9e3779b97f4a7c15)))
          (local.set $sum (i64.add (local.get $sum) ${kernel}))
          (br_if $again (i32.lt_u (local.tee $round (i32.add (local.get $round) (i32.const 1))) (i32.const ${ITERATION_COUNT}))))
        (local.get $sum)))`);
    const row = [name];
    for (const lower of [[], lowerings])
      row.push(
        measureNanosecondsPerIteration(
          (await optimize(input, { level: "O3", lower, noInline: ["pair", "check", "f0", "f1"] })).bytes,
        ),
      );
    rows.push(row);
  }
  return formatTable(["Nanoseconds a round", "Native", "Lowered"], rows);
}

installPackages();
publishResults(`${await measureSizeTable()}\n\n${await measureTimeTable()}`, "cost", options.write && "lowering.md");
