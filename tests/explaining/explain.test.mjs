import assert from "node:assert/strict";
import { test } from "node:test";
import { importInstalled } from "../support/installed.mjs";
import { assembleWat, getCustomSection, readLargeModule } from "../support/modules.mjs";

const { dataFlow, disassemble, inspect, listPasses, optimize } = await importInstalled("wasm-whittle");

const formatFunction = (name) => `(func $${name} (param i32) (result i32)
  (loop (br_if 0 (local.tee 0 (i32.div_u (i32.load (local.get 0)) (i32.const 77)))))
  (i32.load offset=4 (i32.load offset=8 (i32.load offset=12 (global.get $g)))))`;

const input = await assembleWat(`(module
  (import "host" "log" (func (param i32)))
  (memory (export "memory") 1)
  (global $g (export "g") (mut i32) (i32.const 0))
  (func $unused (call 0 (i32.const 1)))
  (func $double (param i32) (result i32) (i32.add (local.get 0) (local.get 0)))
  ${formatFunction("first")}
  ${formatFunction("second")}
  (func $main (export "main") (param i32) (result i32) (local i32)
    (if (local.get 0) (then (local.set 1 (call $double (i32.add (local.get 0) (i32.const 0))))))
    (call 0 (local.get 1))
    (call $first (call $second (call $first (local.get 0))))))`);
const main = 5;
const getTrimmedLines = ({ lines }) => lines.map((line) => line.trim());

test("a listing has each instruction's offset", async () => {
  const listing = await disassemble(input, 2);
  assert.deepEqual(getTrimmedLines(listing).slice(1), ["local.get 0", "local.get 0", "i32.add", ")"]);
  assert.deepEqual(
    listing.offsets.map((offset) => input[offset]),
    [undefined, 0x20, 0x20, 0x6a, 0x0b],
  );
  assert.deepEqual(listing.users, [-1, 3, 3, 4, -1]);
});

test("a query with an invalid index or offset is rejected, and the next query succeeds", async () => {
  for (const index of [0, 6, -1, 1.5, "2"]) await assert.rejects(disassemble(input, index), { code: "usage" });
  await assert.rejects(dataFlow(input, main, 0), { code: "usage", message: /local\.get/ });
  await assert.rejects(disassemble(Buffer.from("<html>"), 0), { code: "wrong-file" });
  for (const trace of [0, 6, -1, 0.5]) await assert.rejects(optimize(input, { trace }), { code: "policy" });
  assert.ok(await disassemble(input, main));
});

test("data flow links reads and writes", async () => {
  const listing = await disassemble(input, main);
  const findOffsets = (text) => listing.offsets.filter((_, line) => getTrimmedLines(listing)[line] === text);
  const [[read], [write]] = [findOffsets("local.get 1"), findOffsets("local.set 1")];
  assert.deepEqual(await dataFlow(input, main, read), {
    kind: "read",
    local: 1,
    reachedBy: [write],
    onEntry: "zero",
    feeds: [],
    hasOneDefinition: false,
  });
  assert.deepEqual((await dataFlow(input, main, write)).feeds, [read]);
  const operand = await dataFlow(input, main, findOffsets("local.get 0")[1]);
  assert.deepEqual([operand.onEntry, operand.feeds, operand.hasOneDefinition], ["argument", [write], true]);
});

for (const converge of [false, true]) {
  test(`a full report has each function's status${converge ? ", over several rounds" : ""}`, async () => {
    const { bytes, report } = await optimize(input, { report: "full", converge });
    assert.deepEqual(
      report.functions.map(({ name, fate }) => `${name} ${fate}`),
      ["log kept", "unused removed", "double inlined", "first kept", "second merged", "main kept"],
    );
    assert.deepEqual(report.functions[2].inlinedInto, [main]);
    assert.equal(report.functions[4].mergedInto, 3);
    for (const { index, size } of (await inspect(bytes)).functions)
      assert.equal(report.functions.find(({ outputIndex }) => outputIndex === index).outputSize, size);
  });
}

test("the passes' savings add up to the difference from O0", async () => {
  const { bytes, report } = await optimize(input, { report: "full" });
  const plain = await optimize(input, { level: "O0" });
  const saved = report.passes.reduce((sum, pass) => sum + pass.bytesSaved, 0);
  assert.equal(saved, plain.bytes.length - bytes.length);
});

test("the debug copy is the output with names, and its origins map to the input", async () => {
  const { bytes, report, debugCopy } = await optimize(input, { report: "full", debugCopy: true });
  assert.equal(getCustomSection(bytes, "name"), undefined);
  assert.deepEqual(debugCopy.bytes.slice(0, bytes.length), bytes);
  const output = await disassemble(debugCopy.bytes, report.functions[main].outputIndex);
  const source = await disassemble(input, main);
  const call = output.offsets[getTrimmedLines(output).indexOf("call $first")];
  const origin = debugCopy.origins[debugCopy.origins.findIndex((offset, i) => i % 2 === 0 && offset === call) + 1];
  assert.equal(getTrimmedLines(source)[source.offsets.indexOf(origin)], "call $first");
});

test("a trace goes from the input to the output, by steps that each change something", async () => {
  const { report, debugCopy } = await optimize(input, { trace: main, report: "full", debugCopy: true });
  const { steps } = report;
  const { lines, offsets } = await disassemble(input, main);
  const normalizeListing = (listing) =>
    getTrimmedLines(listing).flatMap((line) =>
      line.startsWith("(local") ? [] : line.replace(/^(local\.\w+).*/, "$1"),
    );
  assert.deepEqual(steps[0], { pass: "input", lines, offsets });
  assert.deepEqual(
    normalizeListing(steps.at(-1)),
    normalizeListing(await disassemble(debugCopy.bytes, report.functions[main].outputIndex)),
  );
  for (let i = 1; i < steps.length; i++)
    assert.notDeepEqual(normalizeListing(steps[i]), normalizeListing(steps[i - 1]));
  assert.equal(steps.find((step) => !getTrimmedLines(step).includes("call $double")).pass, "inline");
});

test("tracing changes neither a real module's output nor the counts", async () => {
  const module = readLargeModule();
  const largest = (await inspect(module)).functions.reduce((a, b) => (a.size < b.size ? b : a));
  const plain = await optimize(module);
  const traced = await optimize(module, { trace: largest.index, report: "full", debugCopy: true });
  assert.ok(traced.report.steps.length > 3);
  assert.ok(Buffer.from(traced.bytes).equals(plain.bytes));
  const getRewriteCounts = ({ report }) => report.rewrites.map(({ id, count }) => [id, count]);
  assert.deepEqual(getRewriteCounts(traced), getRewriteCounts(plain));
});

test("every pass and rule has a description, and an id that disable accepts", async () => {
  const entries = (await listPasses()).flatMap((pass) => [pass, ...pass.rules]);
  assert.ok(entries.some(({ id }) => id === "inline-only-call"));
  for (const { id, description } of entries) assert.ok(description.length > 0, id);
  await optimize(input, { disable: entries.map(({ id }) => id) });
});

test("inspect lists the imports and the exported functions", async () => {
  const { imports, exportedFunctions } = await inspect(input);
  assert.deepEqual(imports, [{ module: "host", name: "log", kind: "function", params: ["i32"], results: [] }]);
  assert.deepEqual(exportedFunctions, [{ name: "main", params: ["i32"], results: ["i32"] }]);
});

test("data flow is exact for many locals at one control-flow merge", async () => {
  const formatPerLocal = (make) => Array.from({ length: 500 }, (_, index) => make(index + 1)).join(" ");
  const manyLocals = await assembleWat(`(module (func (param i32) (result i32) (local ${formatPerLocal(() => "i32")})
    (block ${formatPerLocal((local) => `(br_if 0 (local.tee ${local} (local.get 0)))`)})
    (i32.const 0) ${formatPerLocal((local) => `(i32.add (local.get ${local}))`)}))`);
  const listing = await disassemble(manyLocals, 0);
  const findOffset = (line) => listing.offsets[getTrimmedLines(listing).indexOf(line)];
  const { reachedBy, onEntry } = await dataFlow(manyLocals, 0, findOffset("local.get 500"));
  assert.deepEqual([reachedBy, onEntry], [[findOffset("local.tee 500")], "zero"]);
});
