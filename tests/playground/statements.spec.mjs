// Tests that the playground's statements agree with the optimizer's behaviour under each policy.
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { areFactsIgnoredByLowering, explainEmptyKeptList } from "../../web/playground/src/skip-reasons.ts";
import { command, createDirectory, importInstalled, root } from "../support/installed.mjs";
import { assembleWat } from "../support/modules.mjs";
import { test } from "./support.mjs";

const { disassemble, optimize, writeFacts } = await importInstalled("wasm-whittle");

const readExample = (name) => readFileSync(join(root, "web/playground/src/examples", name), "utf8");
const runOptimizer = async (input, policy) => ({ ...(await optimize(input, { ...policy, report: "full" })), policy });

const vectorFunction = `(func (export "double") (param i32) (result i32)
  (i32x4.extract_lane 1 (i32x4.add (i32x4.splat (local.get 0)) (i32x4.splat (local.get 0)))))`;

/** Returns a module with `otherFields`, and a range fact of `width` about each of `offsets` in its first function. */
async function createModuleWithFacts(otherFields, offsets = [0], width = "i32") {
  const module = await assembleWat(`(module
    (func $check (export "check") (param i32) (result i32) (i32.lt_u (local.get 0) (i32.const 10))) ${otherFields})`);
  const value = { integer: { width, unsigned: { min: 0, max: 9 } } };
  const expressions = offsets.map((offset) => ({ site: { function: 0, offset, result: 0 }, value }));
  return Buffer.from(await writeFacts(module, { bodies: [{ function: 0, expressions }] }));
}

test("an empty Kept list names the reason whenever a cast or a retain remains unlisted", async () => {
  const guards = await assembleWat(readExample("guards.wat"));
  // Optimizing saves so little here that `size-guard` keeps the input's code.
  const functions = Array.from(
    { length: 30 },
    (_, index) => `(func (export "f${index}") (param anyref) (result i32)
      (i32.add (struct.get 0 0 (ref.cast (ref 0) (local.get 0))) (i32.const ${index * 77 + 1})))`,
  );
  const optimalGuards = await assembleWat(`(module (type (struct (field i32))) ${functions.join("")})`);
  const retains =
    await assembleWat(`(module (import "rt" "retain" (func (param i32))) (import "rt" "release" (func (param i32)))
    (func (export "f") (param i32) (call 0 (local.get 0))))`);
  const refCounts = { retain: "rt.retain", release: "rt.release" };
  for (const [input, policy, expectedText] of [
    [guards, { level: "O0" }, "null checks are not listed, because the level is O0"],
    [guards, { level: "O1" }, "null checks are not listed, because the level is O1"],
    [guards, { level: "O2", disable: ["relax-guards"] }, "because the pass relax-guards is disabled"],
    [guards, { level: "O2", disable: ["rebuild"] }, "because the pass rebuild"],
    [optimalGuards, {}, "null checks are not listed, because Whittle kept the input's code"],
    [retains, { level: "O0", refCounts }, "Retains are not listed, because the level is O0"],
    [retains, { level: "O2", refCounts, disable: ["ref-counts"] }, "because the pass ref-counts is disabled"],
    [retains, { level: "O2" }, "kept no cast or null check. The policy names no retain function."],
  ]) {
    const run = await runOptimizer(input, policy);
    expect([...(run.report.guards ?? []), ...(run.report.retains ?? [])], expectedText).toEqual([]);
    expect(explainEmptyKeptList(run).join(" ")).toContain(expectedText);
  }
});

test("lowering is named as the cause exactly when trust cannot enable a fact", async () => {
  const identityFunction = '(func (export "same") (param v128) (result v128) (local.get 0))';
  for (const [otherFields, policy] of [
    [vectorFunction, {}],
    [vectorFunction, { lower: ["simd"] }],
    [vectorFunction, { lower: ["js", "tail-call"] }],
    [vectorFunction, { target: ["safari15"] }],
    [vectorFunction, { target: ["safari17"] }],
    [identityFunction, { lower: ["simd"] }],
    ["", { lower: ["simd"] }],
  ]) {
    const input = await createModuleWithFacts(otherFields);
    const { report } = await optimize(input, { ...policy, facts: "trust" });
    for (const facts of ["ignore", "hints", "trust"]) {
      const run = await runOptimizer(input, { ...policy, facts });
      expect(areFactsIgnoredByLowering(run), JSON.stringify(run.policy)).toBe(report.facts.blocked.assertions > 0);
    }
  }
});

test("in the guards example, trapsNeverHappen removes a cast and adds none to any function", async () => {
  const input = await assembleWat(readExample("guards.wat"));
  async function countGuardsByFunction(trapsNeverHappen) {
    const { bytes, report } = await runOptimizer(input, { trapsNeverHappen });
    const listings = await Promise.all(report.functions.map(({ outputIndex }) => disassemble(bytes, outputIndex)));
    return listings.map(({ lines }) => lines.filter((line) => /ref\.(cast|as_non_null)/.test(line)).length);
  }
  expect([await countGuardsByFunction(false), await countGuardsByFunction(true)]).toEqual([
    [1, 1, 0],
    [0, 1, 0],
  ]);
});

test("with SIMD, Lowered attributes a limitation to wasm2js, and Facts names lowering", async ({
  page,
  playground,
}) => {
  await playground.openFile("vectors.wasm", await createModuleWithFacts(vectorFunction));
  await playground.showView("Lowered");
  await expect(playground.view).toContainText("No operation was lowered");
  await expect(playground.view).not.toContainText(/translat/);
  await playground.expandGroup("Lowering");
  await page.getByLabel("For JavaScript").check();
  await expect(playground.view).toContainText("uses simd, which a translator such as wasm2js does not support");

  await playground.expandGroup("Vectors");
  await page.getByLabel("SIMD", { exact: true }).check();
  await playground.showView("Facts");
  await playground.view.getByRole("radio", { name: "Trust" }).check();
  await playground.waitForStatus();
  await expect(playground.view.getByRole("region", { name: "Blocked by lowering" })).toContainText("even Trust");
  await expect(playground.view).not.toContainText("Trust would");
});

test("a rejected fact marks its instruction, or the signature if it has none", async ({ playground }) => {
  await playground.openFile("rejected.wasm", await createModuleWithFacts("", [1, 4], "i64"));
  await playground.showView("Facts");
  for (const [reason, expectedLine] of [
    ["wrong-type", "i32.lt_u"],
    ["stale-site", "(func $check"],
  ]) {
    await playground.view.locator("p", { hasText: reason }).getByRole("button").click();
    await expect(playground.getMarkedLines("input", "place")).toContainText(expectedLine);
    await expect(playground.getMarkedLines("input", "place")).toBeInViewport();
  }
});

test("Use it names the opened file, and offers each input that the user does not have", async ({ playground }) => {
  async function downloadInput(title) {
    const link = playground.view.getByRole("region", { name: title }).getByRole("link");
    const [download] = await Promise.all([playground.page.waitForEvent("download"), link.click()]);
    return [download.suggestedFilename(), readFileSync(await download.path())];
  }
  const commandLine = playground.view.getByRole("region", { name: "Command line" }).locator("pre");
  await playground.showView("Use it");
  await expect(commandLine).toContainText(" maze.wasm -o ");
  expect(await downloadInput("Command line")).toEqual([
    "maze.wasm",
    readFileSync(join(root, "web/playground/src/examples/maze.wasm")),
  ]);

  await playground.openFile("mine.wat", `(module ${vectorFunction})`);
  await playground.showView("Use it");
  await expect(commandLine).toContainText(" mine.wat -o mine.opt.wasm ");

  await playground.selectExample("Guard relaxation");
  await playground.showView("Use it");
  const output = await playground.downloadFile();
  const cwd = createDirectory(Object.fromEntries([await downloadInput("Command line")]));
  execSync((await commandLine.textContent()).replace("npx wasm-whittle", `"${command}" -q`), { cwd });
  expect(readFileSync(join(cwd, "guards.opt.wasm"))).toEqual(output);
  const [binaryName, binary] = await downloadInput("API");
  expect(binaryName).toBe("guards.wasm");
  expect(Buffer.from((await optimize(binary, { trapsNeverHappen: true })).bytes)).toEqual(output);
});

test("in a long table of lowered operations, the selected row and its detail are both visible", async ({
  page,
  playground,
}) => {
  const shapes = ["i8x16", "i16x8", "i32x4", "i64x2", "f32x4", "f64x2"];
  const operations = shapes.flatMap((shape) => ["add", "sub", "eq", "ne"].map((name) => `${shape}.${name}`));
  const stores = operations.map(
    (operation) => `(v128.store (local.get 0) (${operation} (v128.load (local.get 0)) (v128.load (local.get 1))))`,
  );
  await playground.openFile(
    "lanes.wasm",
    await assembleWat(`(module (memory (export "memory") 1) (func (export "f") (param i32 i32) ${stores.join("")}))`),
  );
  await page.getByLabel("Target", { exact: true }).fill("safari15");
  await page.getByLabel("Target", { exact: true }).blur();
  await playground.waitForStatus();
  await playground.showView("Lowered");
  const buttons = playground.view.getByRole("table").getByRole("button");
  for (const [width, height] of [
    [1440, 900],
    [360, 640],
  ]) {
    await page.setViewportSize({ width, height });
    for (const button of [buttons.first(), buttons.last()]) {
      await button.click();
      await expect(playground.view.getByRole("heading", { name: await button.textContent() })).toBeInViewport();
      await expect(button).toBeInViewport();
      if (width > 360) await expect(playground.getMarkedLines("input", "place")).toBeInViewport();
    }
  }
  await playground.view.getByRole("radio", { name: "Engines" }).check();
  await expect(playground.view.getByRole("row", { name: "Safari" })).toBeInViewport();
});
