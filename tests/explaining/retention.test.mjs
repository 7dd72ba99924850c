// Tests size attribution: retained sizes and chains, `whittle why`, `whittle diff` and demangling.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { command, createDirectory, importInstalled } from "../support/installed.mjs";
import { assembleWat, readLargeModule } from "../support/modules.mjs";
import { Random } from "../support/random.mjs";

const { disassemble, inspect, optimize } = await importInstalled("wasm-whittle");
const { demangle } = await importInstalled("wasm-whittle/demangle");

const createRange = (count) => Array.from({ length: count }, (_, index) => index);
const sumValues = (values) => values.reduce((total, value) => total + value, 0);
const runWhittle = (files, ...args) => spawnSync(command, args, { cwd: createDirectory(files), encoding: "utf8" });

const createSample = (padding) =>
  assembleWat(`(module (import "env" "log" (func $log)) (table 1 funcref) (elem (i32.const 0) $callback)
    (func $_ZN4maze5solveEi (export "solve") (call $_ZN4maze4stepEv) (call $shared))
    (func $_ZN4maze4stepEv (call $_ZN4maze4stopEv) ${"(call $log)".repeat(padding)})
    (func $_ZN4maze4stopEv (call_indirect (i32.const 0)))
    (func $other (export "other") (call $shared))
    (func $shared (call $log)) (func $callback (call $log)) (func $unused (call $shared))
    ${padding > 1 ? "(func $newcomer)" : ""})`);
const sample = await createSample(1);

test("retained sizes and chains agree with a search of random call graphs", async () => {
  for (const seed of createRange(20)) {
    const random = new Random(seed);
    const ids = createRange(40);
    const callees = ids.map(() => createRange(random.pickItem([0, 1, 1, 2, 3])).map(() => random.pickItem(ids)));
    const roots = createRange(4);
    const { functions, exports } = await inspect(
      await assembleWat(`(module ${callees.map((targets) => `(func ${targets.map((id) => `(call ${id})`).join("")})`).join("")}
        ${roots.map((id) => `(export "e${id}" (func ${id}))`).join("")})`),
    );
    /** Maps each function reachable `from` the roots, without `excludedId`, to the length of its shortest chain. */
    const findReachableFunctions = (from, excludedId) => {
      const depths = new Map(from.filter((id) => id !== excludedId).map((id) => [id, 1]));
      for (const [id, depth] of depths)
        for (const next of callees[id]) if (next !== excludedId && !depths.has(next)) depths.set(next, depth + 1);
      return depths;
    };
    const all = findReachableFunctions(roots);
    // A function also has a type index and a length, of one byte each.
    const getEntrySize = (id) => functions[id].size + 2;
    const sumUnreachableSizes = (reachable) =>
      sumValues([...all.keys()].filter((id) => !reachable.has(id)).map(getEntrySize));
    for (const { index, retainedSize, retainedByExport, keptBy } of functions) {
      assert.equal(
        retainedSize,
        all.has(index) ? sumUnreachableSizes(findReachableFunctions(roots, index)) : getEntrySize(index),
      );
      const reachingRoots = roots.filter((id) => findReachableFunctions([id]).has(index));
      assert.equal(retainedByExport, reachingRoots.length === 1 ? reachingRoots[0] : undefined);
      assert.equal(keptBy.length, all.get(index) ?? 0);
      const path = [...keptBy.slice(1).map((link) => link.index), index];
      if (all.has(index)) assert.deepEqual(keptBy[0], { kind: "export", name: `e${path[0]}` });
      assert.ok(path.slice(1).every((id, position) => callees[path[position]].includes(id)));
    }
    const exportEntrySize = 5;
    for (const { index, retainedSize } of exports)
      assert.equal(
        retainedSize,
        exportEntrySize + sumUnreachableSizes(findReachableFunctions(roots.filter((id) => id !== index))),
      );
  }
});

test("a chain passes through tables", async () => {
  const { functions } = await inspect(sample);
  const callback = functions.find(({ name }) => name === "callback");
  assert.deepEqual(
    callback.keptBy.map(({ kind }) => kind),
    ["export", "function", "function", "function", "table", "elem"],
  );
});

test("a chain identifies tables and globals as disassembly does", async () => {
  const input = await assembleWat(`(module (table 1 funcref) (elem (i32.const 0) $entry)
    (global funcref (ref.func $first)) (global $"a \\"b\\"" funcref (ref.func $second))
    (func (export "main") (drop (global.get 0)) (drop (global.get 1)) (drop (table.get 0 (i32.const 0))))
    (func $first) (func $second) (func $entry))`);
  const links = (await inspect(input)).functions.slice(1).map(({ keptBy }) => keptBy[2]);
  const { lines } = await disassemble(input, 0);
  assert.deepEqual(
    links.map(({ kind, identifier }) => `${kind}.get ${identifier}`),
    lines.map((line) => line.trim()).filter((line) => line.includes(".get ")),
  );
  assert.match(runWhittle({ "a.wasm": input }, "why", "a.wasm", "first").stdout, /global 0 \$global0\n/);
});

const formatRange = (count, formatItem) => createRange(count).map(formatItem).join(" ");
const formatStores = (seed, count) =>
  formatRange(count, (index) => `(i32.store offset=${seed * 100 + index * 8} (local.get 0) (i32.load (local.get 0)))`);
const formatTable = (count) => `(table (export "subject") ${count} funcref) (memory (export "memory") 1)
  (elem (i32.const 0) func ${formatRange(count, (id) => `$entry${id}`)})
  (func (export "main") (param i32) (call_indirect (param i32) (local.get 0) (local.get 0)))`;
const moduleFieldsByContents = {
  "table entries that match no call": `${formatTable(20)}
    ${formatRange(20, (id) => `(func $entry${id} (param i32 ${id % 2 ? "i64" : ""}) ${formatStores(id, 5 + id)})`)}`,
  "duplicates and thunks in a table": `${formatTable(40)}
    ${formatRange(40, (id) => `(func $entry${id} (param i32) ${id % 2 ? formatStores(0, 5) : ""})`)}`,
  "imports and globals": `${formatRange(9, (id) => `(import "env" "function${id}" (func (param ${"i64 ".repeat(id)})))`)}
    ${formatRange(9, (id) => `(global (mut i64) (i64.const ${id}))`)} (func (export "main"))
    (func (export "subject") ${formatRange(9, (id) => `(call ${id} ${`(global.get ${id})`.repeat(id)}) (global.set ${id} (i64.const 99))`)})`,
  "recursive types": `(rec ${formatRange(9, (id) => `(type (struct (field $next (ref null ${(id + 1) % 9}))))`)})
    (func (export "main")) (func (export "subject") (result (ref 0)) (struct.new_default 0))`,
  "a memory and its data": `(memory 1) (data (i32.const 8) "some text") (func (export "main"))
    (func (export "subject") (param i32) (result i32) (i32.load (local.get 0)))`,
  "only its own entry": `(func (export "main") (export "subject"))`,
};

for (const [contents, fields] of Object.entries(moduleFieldsByContents))
  test(`the retained size of an export with ${contents} predicts its saving within 10%`, async () => {
    const input = await assembleWat(`(module ${fields})`);
    for (const debug of ["strip", "names"]) {
      const policy = { debug, disable: ["size-guard"] };
      const { bytes } = await optimize(input, policy);
      const { retainedSize } = (await inspect(bytes)).exports.find(({ name }) => name === "subject");
      const saving = bytes.length - (await optimize(input, { ...policy, dropExports: ["subject"] })).bytes.length;
      assert.ok(Math.abs(retainedSize - saving) <= saving / 10, `${debug}: predicted ${retainedSize}, saved ${saving}`);
    }
  });

test("the middle of a very long chain is omitted", async () => {
  const length = 20_000;
  const { functions } = await inspect(
    await assembleWat(
      `(module (start 0) ${createRange(length)
        .map((id) => `(func (call ${id + 1}))`)
        .join("")} (func))`,
    ),
  );
  const { keptBy } = functions.at(-1);
  assert.ok(keptBy.length < 50);
  assert.deepEqual([keptBy[0], keptBy.at(-1).index], [{ kind: "start" }, length - 1]);
  assert.equal(sumValues(keptBy.map((link) => link.count ?? 1)), length + 1);
});

function runInspectJson(module) {
  const options = { cwd: createDirectory({ "a.wasm": module }), encoding: "utf8", maxBuffer: 2 ** 30 };
  return spawnSync(command, ["inspect", "a.wasm", "--json"], options).stdout;
}

test("inspect --json prints what inspect returns", async () => {
  for (const module of [sample, readLargeModule()])
    assert.deepEqual(JSON.parse(runInspectJson(module)), await inspect(module));
});

test("inspect --json abbreviates chains whose length or names would multiply its size", async () => {
  const length = 50_000;
  const callers = createRange(length).map((index) => `(func (call ${index + 1}))`);
  for (const exportName of ["main", "x".repeat(50_000)]) {
    const module = await assembleWat(`(module (export "${exportName}" (func 0)) ${callers.join("")} (func))`);
    const json = runInspectJson(module);
    assert.ok(json.length < 32 * module.length, `${json.length} bytes for a module of ${module.length}`);
    const { functions } = JSON.parse(json);
    assert.ok(functions.every(({ index, keptBy }) => sumValues(keptBy.map((link) => link.count ?? 1)) === index + 1));
    if (exportName !== "main") continue;
    const { keptBy } = functions.at(-1);
    assert.deepEqual([keptBy[0], keptBy.at(-1).index], [{ kind: "export", name: "main" }, length - 1]);
  }
});

test("whittle why finds a Rust item by its path, with or without crate hashes", async () => {
  const names = [
    "<app[3c1f0a9be4d27c55]::parser::Lexer>::advance",
    "<app[3c1f0a9be4d27c55]::parser::Token<u8> as core[c1f1a4ba060b9bfa]::fmt::Display>::fmt",
    "app[3c1f0a9be4d27c55]::parser::parse::<u8>",
    "app[3c1f0a9be4d27c55]::parser::parse_all",
    "_RNvMs_NtCs15kBYyAo9fc_7mycrate6moduleNtB4_4Type6method",
  ];
  const files = { "a.wasm": await assembleWat(`(module ${names.map((name) => `(func $"${name}")`).join("")})`) };
  for (const [query, expectedIndex] of [
    ["app::parser::Lexer", 0],
    ["app::parser::Lexer::advance", 0],
    ["<app[77aa0a9be4d27c55]::parser::Lexer>::advance", 0],
    ["app::parser::Token::fmt", 1],
    ["app::parser::parse", 2],
    [names[3], 3],
    ["mycrate::module::Type::method", 4],
  ]) {
    const { status, stdout, stderr } = runWhittle(files, "why", "a.wasm", query, "--json");
    assert.equal(status, 0, stderr);
    assert.equal(JSON.parse(stdout)[0].index, expectedIndex, query);
  }
});

test("whittle why accepts a name in any form, or an index", () => {
  for (const query of ["maze::stop", "maze::stop()", "_ZN4maze4stopEv", " STOP", "3", "$func3"]) {
    const { status, stdout } = runWhittle({ "a.wasm": sample }, "why", "a.wasm", query);
    assert.equal(status, 0, query);
    assert.match(
      stdout,
      /export "solve"\n.*function 1 maze::solve\(int\)\n.*maze::step\(\)\n.*function 3 maze::stop\(\)\n$/,
    );
  }
  assert.match(runWhittle({ "a.wasm": sample }, "why", "a.wasm", "unused").stdout, /Nothing keeps it alive/);
  for (const [query, message] of [
    ["maze::st", /matches 2 functions.*maze::step/],
    ["absent", /no function "absent"/],
  ]) {
    const { status, stderr } = runWhittle({ "a.wasm": sample }, "why", "a.wasm", query);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test("whittle diff compares sections, and functions by their readable names", async () => {
  const files = { "old.wasm": sample, "new.wasm": await createSample(11), "bare.wasm": (await optimize(sample)).bytes };
  const { functions } = JSON.parse(runWhittle(files, "diff", "old.wasm", "new.wasm", "--json").stdout);
  assert.deepEqual(functions, [
    { name: "maze::step()", before: 6, after: 26 },
    { name: "newcomer", before: 0, after: 2 },
  ]);
  assert.match(
    runWhittle(files, "diff", "old.wasm", "new.wasm").stdout,
    /\+23 {2}code .*\+20 {2}maze::step\(\) \(6 → 26\)\n.*newcomer \(new\)/s,
  );
  assert.match(runWhittle(files, "diff", "old.wasm", "bare.wasm").stdout, /Only one file has names/);
  assert.equal(runWhittle(files, "diff", "old.wasm").status, 2);
});

test("names are demangled as by their compilers' tools, without hashes and ABI tags", async () => {
  const passage = "maze::Passage*";
  const names = {
    _ZNSt3__27__sort4B8nn190106INS_17_ClassicAlgPolicyERZN4maze5carveEiiE3$_0PNS2_7PassageEEEvT1_S7_S7_S7_T0_: `std::__2::__sort4<std::__2::_ClassicAlgPolicy, maze::carve(int, int)::$_0&, ${passage}>(${`${passage}, `.repeat(4)}maze::carve(int, int)::$_0&)`,
    "_ZN4core3ptr42drop_in_place$LT$alloc..string..String$GT$17h0123456789abcdefE":
      "core::ptr::drop_in_place<alloc::string::String>",
    "core::ptr::drop_in_place$LT$u8$GT$::h0123456789abcdef": "core::ptr::drop_in_place<u8>",
    _RNvCs15kBYyAo9fc_7mycrate7example: "mycrate::example",
    "std::__2::max[abi:ne190106](int)": "std::__2::max(int)",
    "core[c1f1a4ba060b9bfa]::ptr::read::<[u8; 4]>": "core::ptr::read::<[u8; 4]>",
    "f(int (&) [10])": "f(int (&) [10])",
    _Zebra: "_Zebra",
    café: "café",
  };
  assert.deepEqual(await demangle(Object.keys(names)), Object.values(names));
});

test("a message shows a non-ASCII name unescaped, and escapes terminal control characters", async () => {
  const input = await assembleWat(String.raw`(module (func (export "café")) (func (export "\u{202e}\u{9b}")))`);
  await assert.rejects(optimize(input, { keepExports: ["thé"] }), { message: /"thé".*"café", "\\e2\\80\\ae\\c2\\9b"/ });
});
