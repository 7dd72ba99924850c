import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { importInstalled } from "../support/installed.mjs";
import {
  appendCustomSection,
  assembleWat,
  createAnswerModule,
  getCustomSection,
  instantiateExports,
  readLargeModule,
} from "../support/modules.mjs";

const { optimize, WhittleError } = await importInstalled("wasm-whittle");
const input = await createAnswerModule(42);

test("returns a smaller equivalent module, and does not modify the input", async () => {
  const copy = input.slice();
  const { bytes } = await optimize(input);
  assert.ok(bytes.length < input.length);
  assert.equal(instantiateExports(bytes).answer(), 42);
  assert.deepEqual(input, copy);
});

test("accepts any view, a buffer or a blob", async () => {
  const { bytes: expected } = await optimize(input);
  const padded = Uint8Array.from([9, 9, ...input, 9]);
  const shared = new Uint8Array(new SharedArrayBuffer(input.length));
  shared.set(input);
  const forms = [
    input.slice().buffer,
    Buffer.from(input),
    padded.subarray(2, -1),
    new DataView(padded.buffer, 2, input.length),
    shared.buffer,
    runInNewContext("Uint8Array.from(input).buffer", { input }),
    new File([input], "a.wasm"),
  ];
  for (const form of forms) assert.deepEqual((await optimize(form)).bytes, expected);
});

test("rejects an input that is not bytes", async () => {
  for (const value of ["app.wasm", undefined, null, [0, 97, 115, 109], 8])
    await assert.rejects(optimize(value), { name: "WhittleError", code: "usage", message: /must be a Uint8Array/ });
});

test("the report is plain JSON that describes the bytes", async () => {
  const { bytes, report } = await optimize(input);
  assert.deepEqual(JSON.parse(JSON.stringify(report)), report);
  assert.deepEqual([report.inputSize, report.outputSize], [input.length, bytes.length]);
  assert.deepEqual(
    report.droppedSections.map(({ name }) => name),
    ["name"],
  );
  for (const field of ["features", "passes", "rewrites", "lowered", "facts", "warnings"])
    assert.ok(report[field], field);
  const sumCounts = (entries) => entries.reduce((sum, { count }) => sum + count, 0);
  assert.ok(sumCounts(report.rewrites) > 0);
  assert.equal(sumCounts(report.passes), sumCounts(report.rewrites));
});

test("a full report has a site for each rewrite that it counts", async () => {
  const { report } = await optimize(input, { report: "full" });
  assert.ok(report.rewrites.length > 0);
  for (const { count, sites } of report.rewrites) assert.equal(sites.length, count);
});

test("names from a module appear in the report as text", async () => {
  const name = '.debug_"\\\n\0</script>';
  const { report } = await optimize(appendCustomSection(input, name));
  assert.ok(report.droppedSections.some((section) => section.name === name));
});

test("an invalid policy is rejected with the valid choices", async () => {
  const circular = {};
  circular.refCounts = circular;
  const cases = [
    [{ levle: "Oz" }, /no field "levle"; the valid fields are "level", "outline", .*"report"/],
    [{ level: "O4" }, /policy.level must be one of "O0", "O1", "O2", "O3", "Os", "Oz", not "O4"/],
    [{ level: 3 }, /policy.level must be one of/],
    [{ lower: "js" }, /a list of any of "js", "sign-ext"/],
    [{ lower: ["gc"] }, /each item of policy.lower must be one of .*not "gc"/],
    [{ trapsNeverHappen: "false" }, /true or false/],
    [{ keepExports: new Set(["answer"]) }, /a list of strings/],
    [{ refCounts: { retain: "a" } }, /"retain" and "release"/],
    [{ disable: ["inlnie"] }, /"inlnie" is no pass or rule, but "inline" is; the valid ids are/],
    [{ disable: ["Remove_Unused"] }, /but "remove-unused" is/],
    [{ disable: ["merge-identicle"] }, /but "merge-identical" is/],
    [{ sourceMapURL: "a.map" }, /needs policy.sourceMap/],
    [circular, /policy.refCounts has no field "refCounts"/],
    ["Oz", /policy must be an object/],
    [new Map(), /policy must be an object/],
    [null, /policy must be an object/],
  ];
  for (const [policy, message] of cases) await assert.rejects(optimize(input, policy), { code: "policy", message });
});

test("an id in disable that resembles no other causes a warning, so that stored policies still load", async () => {
  const { bytes, report } = await optimize(input, { disable: ["repeated-import"] });
  assert.deepEqual(bytes, (await optimize(input)).bytes);
  assert.deepEqual(report.warnings, ['disable: "repeated-import" is no pass or rule, and has no effect']);
});

test("a policy field set to undefined is treated as absent", async () => {
  assert.deepEqual(await optimize(input, { level: undefined, sourceMap: undefined }), await optimize(input));
});

test("stripSections drops the sections that it names, and reports them", async () => {
  const tagged = appendCustomSection(appendCustomSection(input, "one", "1"), "two", "2");
  const { bytes, report } = await optimize(tagged, { stripSections: ["one"] });
  assert.equal(getCustomSection(bytes, "one"), undefined);
  assert.equal(String(getCustomSection(bytes, "two")), "2");
  assert.ok(report.droppedSections.some(({ name }) => name === "one"));
});

test("converge stops when another round does not reduce the size", async () => {
  const { bytes, report } = await optimize(input, { level: "Oz", converge: true });
  assert.deepEqual([report.inputSize, report.outputSize], [input.length, bytes.length]);
  assert.equal((await optimize(bytes, { level: "Oz" })).bytes.length, bytes.length);
  assert.equal(instantiateExports(bytes).answer(), 42);
});

test("an invalid module is rejected with the error's location, and the next call succeeds", async () => {
  const invalid = await assembleWat("(module (func) (func (result i32) (i64.const 1)))");
  const error = await optimize(invalid).catch((rejection) => rejection);
  assert.ok(error instanceof WhittleError);
  assert.deepEqual([error.code, error.function, error.offset], ["invalid", 1, invalid.length - 1]);
  assert.equal(instantiateExports((await optimize(input)).bytes).answer(), 42);
});

test("concurrent calls each get their own result", async () => {
  const modules = await Promise.all([1, 2, 3].map((value) => createAnswerModule(value)));
  const results = await Promise.all(modules.map((module) => optimize(module)));
  assert.deepEqual(
    results.map(({ bytes }) => instantiateExports(bytes).answer()),
    [1, 2, 3],
  );
});

test("progress rises to 1, and a listener that throws fails only its call", async () => {
  const fractions = [];
  await optimize(readLargeModule(), {}, { onProgress: (done) => fractions.push(done) });
  assert.ok(fractions.length > 2);
  assert.deepEqual(
    fractions,
    fractions.toSorted((a, b) => a - b),
  );
  assert.equal(fractions.at(-1), 1);

  await assert.rejects(
    optimize(readLargeModule(), {}, { onProgress: () => assert.fail("from the listener") }),
    /from the listener/,
  );
  assert.equal(instantiateExports((await optimize(input)).bytes).answer(), 42);
});
