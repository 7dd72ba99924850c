import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { crc32 } from "node:zlib";
import { command, createDirectory, importInstalled } from "../support/installed.mjs";
import { assembleWat } from "../support/modules.mjs";

const { createOptimizer, translate } = await importInstalled("wasm-whittle");
const { WebAssembly: runtime } = await importInstalled("wasm-whittle/runtime");

const importTranslation = async (code) => (await import(`data:text/javascript;base64,${btoa(code)}`)).default;

/**
 * Calls `check(api, start, module)` with the engine's API and then with the runtime's. `start(host)` instantiates
 * `module`.
 */
function testInEngineAndRuntime(name, fields, check) {
  test(name, async () => {
    const bytes = await assembleWat(`(module ${fields})`);
    const checkWithApi = (api, module) => check(api, (host) => new api.Instance(module, { host }).exports, module);
    await checkWithApi(WebAssembly, new WebAssembly.Module(bytes));
    for (const level of ["O0", "Os"])
      await checkWithApi(
        runtime,
        new runtime.Module(await importTranslation((await translate(bytes, { level })).code)),
      );
  });
}

const edges = [0n, 1n, -1n, 31n, 32n, 33n, 2n ** 31n, 2n ** 32n - 1n, 2n ** 53n + 2n ** 29n + 1n, -(2n ** 63n)];
const operations = "add sub mul div_s div_u rem_s rem_u shl shr_s shr_u rotl and".split(" ");

test("i64 arithmetic, comparisons and conversions match the engine", async () => {
  const formatBinaryFunction = (name, result = "i64") =>
    `(func (export "${name}") (param i64 i64) (result ${result}) (i64.${name} (local.get 0) (local.get 1)))`;
  const bytes = await assembleWat(`(module ${operations.map((name) => formatBinaryFunction(name)).join("")}
    ${["lt_s", "lt_u", "ge_s", "ge_u"].map((name) => formatBinaryFunction(name, "i32")).join("")}
    (func (export "single") (param i64) (result f32) (f32.convert_i64_u (local.get 0)))
    (func (export "back") (param i64) (result i64) (i64.trunc_f64_s (f64.convert_i64_s (local.get 0)))))`);
  const expected = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
  const actual = (await runtime.instantiate(await importTranslation((await translate(bytes)).code))).instance.exports;
  const getOutcome = (call, ...values) => {
    try {
      return call(...values);
    } catch (error) {
      return error.name;
    }
  };
  for (const name of Object.keys(expected))
    for (const left of edges)
      for (const right of edges)
        assert.equal(
          getOutcome(actual[name], left, right),
          getOutcome(expected[name], left, right),
          `${name} ${left} ${right}`,
        );
});

testInEngineAndRuntime(
  "a handler catches exceptions and host errors, but not traps",
  `(import "host" "callHost" (func $callHost)) (memory 1) (tag $tag (export "tag") (param i64))
   (func (export "load") (drop (i32.load (i32.const 65533))))
   (func (export "throw") (throw $tag (i64.const -5)))
   (func (export "guard") (param i32) (result i32)
     (block (try_table (catch_all 0) (call $callHost) (drop (i32.load (local.get 0)))) (return (i32.const 0))) (i32.const 1))`,
  (api, start) => {
    let action = () => {};
    const exports = start({ callHost: () => action() });
    assert.throws(() => exports.guard(-1), api.RuntimeError);
    assert.throws(exports.throw, (error) => error.getArg(exports.tag, 0) === -5n);
    for (action of [exports.throw, () => new DataView(new ArrayBuffer(0)).getInt8(0)])
      assert.equal(exports.guard(0), 1);
    action = exports.load;
    assert.throws(() => exports.guard(0), api.RuntimeError);
  },
);

testInEngineAndRuntime(
  "a float that is only moved keeps its bits, and a store out of bounds writes nothing",
  `(memory (export "memory") 1)
   (func (export "move") (param i32)
     (f32.store (i32.const 8) (select (f32.load (i32.const 0)) (f32.const -nan:0x1) (local.get 0))))
   (func (export "store") (i64.store (i32.const 65532) (i64.const -1)))`,
  (api, start) => {
    const { memory, move, store } = start();
    const words = new Uint32Array(memory.buffer);
    words[0] = 0x7fa00001;
    assert.deepEqual(
      [1, 0].map((which) => move(which) ?? words[2]),
      [0x7fa00001, 0xff800001],
    );
    assert.throws(store, api.RuntimeError);
    assert.equal(words.at(-1), 0);
    assert.deepEqual([memory.grow(1), words.length, memory.buffer.byteLength], [1, 0, 2 ** 17]);
  },
);

const depth = 3000;
testInEngineAndRuntime(
  "deeply nested loops and handlers translate to JavaScript that parses",
  `(import "host" "recordLabel" (func $recordLabel (param i32))) (tag $tag)
   (func (export "run") (param i32) ${"block ".repeat(depth)}
     loop $again block $caught try_table (catch $tag $caught)
       (if (i32.eq (local.get 0) (i32.const 7)) (then (throw $tag)))
       (br_table ${Array.from({ length: depth }, (_, label) => label + 3).join(" ")} (local.get 0))
     end end (local.set 0 (i32.const 2990)) (br $again) end
     ${Array.from({ length: depth }, (_, label) => `end (call $recordLabel (i32.const ${label}))`).join(" ")})`,
  (_, start) => {
    for (const [selector, first] of [
      [5, 5],
      [2500, 2500],
      [7, 2990],
    ]) {
      const labels = [];
      start({ recordLabel: (label) => labels.push(label) }).run(selector);
      assert.deepEqual([labels[0], labels.length], [first, depth - first]);
    }
  },
);

test("a translation's size is linear in the depth of each kind of nesting", async () => {
  const generateLevels = (count, printLevel) =>
    Array.from({ length: count }, (_, level) => printLevel(level)).join(" ");
  const formatLog = (level) => `(call $log (i32.const ${level}))`;
  const nestingKinds = {
    loop: (count) =>
      `${"loop ".repeat(count)} ${generateLevels(count, (level) => `(br_if 0 ${formatLog(level)}) end`)}`,
    block: (
      count,
    ) => `${"block ".repeat(count)} ${generateLevels(count, (level) => `(br_if ${level} ${formatLog(level)})`)}
      ${generateLevels(count, (level) => `(drop ${formatLog(level)}) end`)}`,
    if: (count) => `${generateLevels(count, (level) => `(i32.eqz ${formatLog(level)}) if`)}
      ${generateLevels(count, (level) => `(drop ${formatLog(level)}) else (drop ${formatLog(-level)}) end`)}`,
    try: (count) => `${generateLevels(count, (level) => `try (drop ${formatLog(level)})`)}
      ${generateLevels(count, (level) => `catch_all (drop ${formatLog(-level)}) end`)}`,
  };
  for (const [kind, printBody] of Object.entries(nestingKinds)) {
    const sizes = [];
    for (const count of [1000, 10_000]) {
      const bytes = await assembleWat(`(module (import "host" "log" (func $log (param i32) (result i32)))
        (func (export "run") ${printBody(count)}))`);
      const traceCalls = (api, source) => {
        const calls = [];
        const host = { log: (value) => calls.push(value) === 700 };
        new api.Instance(new api.Module(source), { host }).exports.run();
        return calls;
      };
      const { code } = await translate(bytes);
      sizes.push(code.length);
      assert.deepEqual(traceCalls(runtime, await importTranslation(code)), traceCalls(WebAssembly, bytes), kind);
    }
    assert.ok(sizes[1] < 12 * sizes[0], `${kind}: ${sizes}`);
  }
});

testInEngineAndRuntime(
  "toResizableBuffer returns a buffer that grows in place, and toFixedLengthBuffer reverts that",
  `(memory (export "memory") 1 5)
   (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))
   (func (export "load") (param i32) (result i32) (i32.load8_u (local.get 0)))`,
  (api, start) => {
    const pageSize = 2 ** 16;
    const { memory, grow, load } = start();
    const initial = memory.buffer;
    assert.equal(memory.toFixedLengthBuffer(), initial);
    new Uint8Array(initial)[3] = 7;

    const resizable = memory.toResizableBuffer();
    const bytes = new Uint8Array(resizable);
    assert.deepEqual([initial.detached, resizable.maxByteLength, bytes[3]], [true, 5 * pageSize, 7]);
    assert.deepEqual([grow(1), memory.grow(1), grow(0), grow(3), bytes.length], [1, 2, 3, -1, 3 * pageSize]);
    assert.ok(memory.buffer === resizable && memory.toResizableBuffer() === resizable);
    assert.throws(() => load(3 * pageSize), api.RuntimeError);
    resizable.resize(4 * pageSize);
    bytes[3 * pageSize] = 9;
    assert.deepEqual([load(3 * pageSize), grow(0)], [9, 4]);
    for (const byteLength of [pageSize, 4 * pageSize + 1, 6 * pageSize])
      assert.throws(() => resizable.resize(byteLength), RangeError);

    const fixed = memory.toFixedLengthBuffer();
    assert.deepEqual([resizable.detached, fixed.resizable, fixed.byteLength], [true, false, 4 * pageSize]);
    assert.throws(() => resizable.resize(5 * pageSize), TypeError);
    assert.ok(memory.buffer === fixed);
    assert.deepEqual([grow(1), fixed.detached, load(3), load(3 * pageSize)], [4, true, 7, 9]);

    assert.throws(() => new api.Memory({ initial: 1 }).toResizableBuffer(), TypeError);
    assert.deepEqual(Object.keys(api.Memory.prototype).sort(), Object.keys(WebAssembly.Memory.prototype).sort());
  },
);

testInEngineAndRuntime(
  "tail calls through an exported table use constant stack space",
  `(table (export "table") funcref (elem $count))
   (func $count (export "count") (param i32) (result i32)
     (if (i32.eqz (local.get 0)) (then (return (i32.const 7))))
     (return_call_indirect (param i32) (result i32) (i32.sub (local.get 0) (i32.const 1)) (i32.const 0)))`,
  (_, start) => {
    const { count, table } = start();
    assert.equal(count(1_000_000), 7);
    assert.equal(table.get(0), count);
  },
);

/** Calls `runMain` with each of `argumentLists` in a new instance, and compares results and memory with the engine's. */
function testMatchesEngine(name, fields, argumentLists) {
  test(name, async () => {
    const bytes = await assembleWat(`(module (memory (export "memory") 1 3) ${fields})`);
    const getOutcomes = (api, source) =>
      argumentLists.map((values) => {
        const { memory, run } = new api.Instance(new api.Module(source)).exports;
        new Uint8Array(memory.buffer).set(Uint8Array.from({ length: 2 ** 16 }, (_, offset) => offset * 7));
        try {
          return [run(...values), crc32(new Uint8Array(memory.buffer))];
        } catch (error) {
          return [error instanceof api.RuntimeError || error, crc32(new Uint8Array(memory.buffer))];
        }
      });
    for (const level of ["O0", "Os"]) {
      const translation = await importTranslation((await translate(bytes, { level })).code);
      assert.deepEqual(getOutcomes(runtime, translation), getOutcomes(WebAssembly, bytes));
    }
  });
}

const generateText = (count, formatItem) => Array.from({ length: count }, (_, index) => formatItem(index)).join(" ");

testMatchesEngine(
  "accesses that share a bounds check are exact at a misaligned, near-end or out-of-bounds base",
  `(func (export "run") (param i32) (result i64)
     (i32.store offset=4 (local.get 0) (i32.load (local.get 0)))
     (i64.store offset=8 (local.get 0) (i64.load offset=4 (local.get 0)))
     (f64.store offset=16 (local.get 0) (f64.const 1.5))
     (i64.add (i64.load offset=20 (local.get 0)) (i64.load16_s offset=2 (local.get 0))))`,
  [0, 1, 2, 4, 65508, 65509, 65516, 65524, 65532, 65536, -4, -8, -20, -1].map((base) => [base]),
);

testMatchesEngine(
  "accesses reach the new memory after a call in their loop has grown it",
  `(func $grow (result i32) (memory.grow (i32.const 1)))
   (func (export "run") (param i32) (result i32) (local $round i32)
     (i32.store (local.get 0) (i32.const 1))
     (loop $again
       (i32.store offset=4 (local.get 0) (i32.add (i32.load offset=4 (local.get 0)) (i32.load (local.get 0))))
       (i32.store offset=8 (local.get 0) (call $grow))
       (br_if $again (i32.lt_u (local.tee $round (i32.add (local.get $round) (i32.const 1))) (i32.const 4))))
     (i32.load offset=131072 (local.get 0)))`,
  [[0], [3], [65528]],
);

testMatchesEngine(
  "memory.init traps if one of its operands has dropped the segment",
  `(data $text "abcd") (func $length (result i32) (data.drop $text) (i32.const 4))
   (func (export "run") (memory.init $text (i32.const 0) (i32.const 0) (call $length)))`,
  [[]],
);

testMatchesEngine(
  "every byte value of a segment is preserved",
  `(data $all "${generateText(256, (byte) => `\\${byte.toString(16).padStart(2, "0")}`)}")
   (func (export "run") (memory.init $all (i32.const 0) (i32.const 0) (i32.const 511)))`,
  [[]],
);

testMatchesEngine(
  "a long chain of i64 arithmetic leaves enough stack for deep recursion",
  `(func $run (export "run") (param i32) (result i64) (local $wide i64)
     (if (i32.eqz (local.get 0)) (then (return (i64.const 1))))
     (local.set $wide (i64.load (local.get 0)))
     (call $run (i32.sub (local.get 0) (i32.const 1)))
     ${generateText(150, (step) => `(i64.add (i64.const ${step})) (i64.mul (local.get $wide))`)})`,
  [[1], [1000]],
);

const interpreter = `(func (export "run") (param $op i32) (param $steps i32) (result i64) (local $sum i64)
  loop $next ${"block ".repeat(100)}
    (if (i32.lt_s (local.tee $steps (i32.sub (local.get $steps) (i32.const 1))) (i32.const 0)) (then (return (local.get $sum))))
    (br_table ${generateText(100, (label) => label)} (local.get $op))
  ${generateText(
    100,
    (op) => `end
      ${generateText(12, (step) => `(local.set $sum (i64.rotl (i64.add (local.get $sum) (i64.load offset=${op + step} (local.get $steps))) (i64.const ${op})))`)}
      (local.set $op (i32.rem_u (i32.wrap_i64 (local.get $sum)) (i32.const 100))) (br_if $next (local.get $steps))`,
  )}
  end (local.get $sum))`;
testMatchesEngine("a long function returns the same results after splitting", interpreter, [
  [0, 500],
  [99, 3],
  [5, 65600],
]);

test("a long function is split into parts that an engine will optimize", async () => {
  const { code } = await translate(await assembleWat(`(module (memory 1) ${interpreter})`));
  const lengths = code.split("\nfunction ").map(({ length }) => length);
  assert.ok(Math.max(...lengths) < code.length / 4);
});

testInEngineAndRuntime(
  "a float keeps its bits when only its sign changes",
  `(memory (export "memory") 1)
   (func (export "run") (f32.store (i32.const 4) (f32.neg (f32.load (i32.const 0))))
     (f32.store (i32.const 8) (f32.abs (f32.load (i32.const 4)))))`,
  (_, start) => {
    const { memory, run } = start();
    const words = new Uint32Array(memory.buffer, 0, 3);
    words[0] = 0x7fa00001;
    run();
    assert.deepEqual([...words], [0x7fa00001, 0xffa00001, 0x7fa00001]);
  },
);

testInEngineAndRuntime(
  "a float keeps its bits in a local that a handler reads",
  `(import "host" "callHost" (func $callHost)) (memory (export "memory") 1)
   (func (export "run") (local f32)
     (block (try_table (catch_all 0)
       (local.set 0 (f32.load (i32.const 0))) (call $callHost) (local.set 0 (f32.const 1)) (call $callHost)))
     (f32.store (i32.const 4) (local.get 0)))`,
  (_, start) => {
    const { memory, run } = start({ callHost: () => assert.fail() });
    const words = new Uint32Array(memory.buffer, 0, 2);
    words[0] = 0x7fa00001;
    run();
    assert.equal(words[1], 0x7fa00001);
  },
);

testInEngineAndRuntime(
  "the host sees a memory's exact length after it has grown page by page",
  `(memory (export "memory") 1)
   (func (export "grow") (param i32)
     (loop $again
       (i32.store8 (i32.shl (memory.grow (i32.const 1)) (i32.const 16)) (local.get 0))
       (br_if $again (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))))
   (func (export "load") (param i32) (result i32) (i32.load8_u (local.get 0)))`,
  (api, start) => {
    const { memory, grow, load } = start();
    const first = memory.buffer;
    grow(4);
    assert.throws(() => load(5 * 2 ** 16), api.RuntimeError);
    const bytes = new Uint8Array(memory.buffer);
    assert.deepEqual([first.byteLength, bytes.length, bytes[2 ** 16], bytes[4 * 2 ** 16]], [0, 5 * 2 ** 16, 4, 1]);
    bytes[7] = 9;
    assert.equal(load(7), 9);
  },
);

testInEngineAndRuntime(
  "an import that is exported again gets as many arguments as its type has",
  '(func (export "again") (import "host" "recordValues") (param i32))',
  (_, start) => {
    let received;
    start({ recordValues: (...values) => (received = values) }).again(7, 8);
    assert.deepEqual(received, [7]);
  },
);

testInEngineAndRuntime(
  "no handler catches a stack overflow, even across an import",
  `(import "host" "callHost" (func $callHost))
   (func $recurse (export "recurse") (call $recurse) (call $callHost))
   (func (export "guard") (block (try_table (catch_all 0) (call $callHost))))`,
  (_, start) => {
    const exports = start({ callHost: () => exports.recurse() });
    assert.throws(exports.guard, RangeError);
  },
);

testInEngineAndRuntime(
  "the API rejects the same arguments as the engine's, and lists the same members",
  "",
  (api, _, module) => {
    assert.throws(() => new api.Instance(module, 1), TypeError);
    assert.throws(() => api.Module.customSections(module), TypeError);
    assert.throws(() => api.validate({ byteLength: 0 }), TypeError);
    assert.throws(() => new api.Exception(new api.Tag({ parameters: ["i32"] }), "1"), TypeError);
    assert.deepEqual(Object.keys(api.Table.prototype).sort(), ["get", "grow", "length", "set"]);
    assert.equal(Object.keys(api).includes("Table"), false);
  },
);

testInEngineAndRuntime(
  "instantiate reads a module's imports during the call",
  '(global (export "value") (import "host" "value") i32)',
  async (api, _, module) => {
    const host = { value: 1 };
    const started = api.instantiate(module, { host });
    host.value = 2;
    assert.equal((await started).exports.value.value, 1);
  },
);

test("functions that differ only in a constant keep its bits at Oz", async () => {
  const formatStoreFunction = (value) => `(func (export "${value}") (param i32)
    ${generateText(8, (step) => `(i32.store offset=${8 + 4 * step} (local.get 0) (i32.mul (local.get 0) (i32.const ${step + 3})))`)}
    (f32.store (local.get 0) (f32.const ${value})))`;
  const bytes = await assembleWat(
    `(module (memory (export "memory") 1) ${["nan:0x200001", "1.5", "2.5"].map(formatStoreFunction).join("")})`,
  );
  const { instance } = await runtime.instantiate(
    await importTranslation((await translate(bytes, { level: "Oz" })).code),
  );
  instance.exports["nan:0x200001"](0);
  assert.equal(new Uint32Array(instance.exports.memory.buffer)[0], 0x7fa00001);
});

test("lowering leaves no warning in a translation's report", async () => {
  const { report } = await translate(await assembleWat('(module (func (export "f") (param v128)))'));
  assert.deepEqual(report.warnings, []);
});

test("a module's names reach the code only as escaped strings", async () => {
  const bytes = await assembleWat(
    String.raw`(module (func $alert (export "\"</script>\n\u{2028}é") (result i32) (i32.const 1)))`,
  );
  const { code } = await translate(bytes);
  assert.doesNotMatch(code, /<\/|alert|[^\n -~]|\b(eval|import|WebAssembly)\b/);
  const { instance } = await runtime.instantiate(await importTranslation(code));
  assert.equal(instance.exports['"</script>\n\u2028é'](), 1);
});

test("GC, shared memories and 64-bit memories are rejected by name, in a worker too", async () => {
  const optimizer = createOptimizer();
  const expectedErrors = {
    "(type (struct))": /GC/,
    "(memory 1 1 shared)": /shared memory/,
    "(memory i64 1)": /64-bit/,
  };
  for (const [field, message] of Object.entries(expectedErrors))
    await assert.rejects(optimizer.translate(await assembleWat(`(module ${field})`)), { code: "unsupported", message });
  optimizer.dispose();
});

test("the command's translation is installed where the host has no WebAssembly, and is found by its bytes", async () => {
  const cwd = createDirectory({
    "a.wasm": await assembleWat('(module (func (export "answer") (result i32) (i32.const 42)))'),
    "main.mjs": `import { readFileSync } from "node:fs";
      import { install } from "wasm-whittle/runtime";
      import translation from "./a.mjs";
      if (process.argv[2]) delete globalThis.WebAssembly;
      const isInstalled = install(translation);
      console.log(isInstalled, (await WebAssembly.instantiate(readFileSync("a.wasm"))).instance.exports.answer());`,
  });
  assert.equal(spawnSync(command, ["translate", "a.wasm", "-o", "a.mjs"], { cwd }).status, 0);
  const runMain = (...args) =>
    spawnSync(process.execPath, [join(cwd, "main.mjs"), ...args], { cwd, encoding: "utf8" }).stdout;
  assert.deepEqual([runMain("off"), runMain()], ["true 42\n", "false 42\n"]);
});

test("a table that is too large to allocate is a RangeError, not a trap", async () => {
  const { code } = await translate(await assembleWat('(module (table (export "t") 10000001 funcref))'));
  await assert.rejects(runtime.instantiate(await importTranslation(code)), RangeError);
});
