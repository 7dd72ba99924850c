import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { createDirectory } from "../support/installed.mjs";
import { assembleWat, createAnswerModule, instantiateExports } from "../support/modules.mjs";
import { test } from "./support.mjs";

const formatFunction = (name) => `(func $${name} (param i32) (result i32)
  (loop (br_if 0 (local.tee 0 (i32.div_u (i32.load (local.get 0)) (i32.const 77)))))
  (i32.load offset=4 (i32.load offset=8 (i32.load offset=12 (i32.const 4)))))`;

const sample = `(module (memory (export "memory") 1)
  (func $unused (drop (memory.grow (i32.const 1))))
  (func $scale (param i32) (result i32) (i32.mul (local.get 0) (i32.const 8)))
  ${formatFunction("first")}
  ${formatFunction("second")}
  (func $main (export "main") (param i32) (result i32) (local i32 i32)
    (if (local.get 0) (then (local.set 1 (call $scale (i32.load (i32.const 64))))))
    (local.set 2 (i32.xor (local.get 1) (i32.const 5)))
    (i32.store (local.get 2) (local.get 1))
    (call $first (call $second (call $first (i32.const 9))))))`;

test("the page opens on real compiler output, with sizes, savings and a treemap", async ({ playground }) => {
  await expect(playground.result).toContainText(/Raw−\d+\.\d%.*Gzip−\d+\.\d%.*Brotli−\d+\.\d%/);
  expect(instantiateExports(await playground.downloadFile()).shortestPath(1, 1)).toBe(0);
  await expect(playground.view.getByRole("row", { name: "Dropped sections" })).toContainText(/−[\d,]+ B/);
  await expect(playground.view.getByRole("img")).toContainText("“name” section");
  await playground.view.getByRole("radio", { name: "Output" }).check();
  await expect(playground.view.getByRole("img")).not.toContainText("“name” section");

  await playground.view
    .getByRole("img")
    .getByTitle(/^maze::carve\(int, int\)/)
    .click();
  await expect(playground.view.getByRole("heading", { name: "maze::carve(int, int)", exact: true })).toBeVisible();
  await playground.showView("Overview");
  await playground.view.getByRole("button", { name: "dead-code" }).click();
  await expect(playground.view.getByLabel("Pass", { exact: true })).toHaveValue("dead-code");
});

test("a rewrite is found by search, and its location is marked on both sides", async ({ playground }) => {
  await playground.openFile("sample.wasm", await assembleWat(sample));
  await playground.showView("Rewrites");
  const search = playground.view.getByRole("searchbox");
  await search.fill("nowhere");
  await expect(playground.view).toContainText("No rewrite matches");
  await search.fill("scale i32.shl");
  await expect(playground.rows).toHaveCount(1);
  await expect(playground.rows).toContainText(/i32\.mul.*i32\.shl/);
  await expect(playground.view).toContainText("Output: main");
  await expect(playground.getMarkedLines("input", "place")).toHaveText("i32.mul");
  await expect(playground.getMarkedLines("input", "place")).toBeInViewport();
  await expect(playground.getMarkedLines("output", "place").filter({ hasText: "i32.shl" })).toBeInViewport();
});

test("the functions are sorted, and each shows its status", async ({ playground }) => {
  await playground.openFile("sample.wasm", await assembleWat(sample));
  await playground.showView("Functions");
  await expect(playground.rows.first()).toContainText("main");
  await playground.view.getByLabel("Order").selectOption("Most saved");
  await expect(playground.rows.first()).toContainText("second");
  for (const [name, expectedStatus] of [
    ["second", "Merged into first"],
    ["scale", "Inlined into main"],
    ["unused", "Removed"],
  ]) {
    await playground.rows.filter({ hasText: name }).click();
    await expect(playground.view.getByRole("region", { name: "Function" })).toContainText(expectedStatus);
  }
});

test("a function is stepped through pass by pass", async ({ playground }) => {
  await playground.openFile("sample.wasm", await assembleWat(sample));
  await playground.showView("Functions");
  await playground.view.getByRole("radio", { name: "Pass by pass" }).check();
  const step = playground.view.getByLabel("Step");
  await expect(step).toContainText("inline");
  const passes = await step.getByRole("option").allTextContents();
  expect(passes.join()).not.toMatch(/order-indices|match-locals/);
  const firstInlining = passes.find((pass) => pass.endsWith(": inline"));
  for (const pass of passes) {
    await expect(playground.view).toContainText(`After ${pass.split(": ")[1]}`);
    await expect(playground.view.locator(".cm-changedLine").first()).toBeVisible();
    if (pass === firstInlining)
      await expect(playground.panes.input.locator(".cm-changedLine", { hasText: "call $scale" })).toBeVisible();
    if (pass !== passes.at(-1)) await playground.view.getByRole("button", { name: "Next" }).click();
  }
  await expect(playground.view).toContainText("In the end: Kept.");
});

test("selecting a read or a write marks its data flow, by mouse or by keyboard", async ({ page, playground }) => {
  await playground.openFile("sample.wasm", await assembleWat(sample));
  await playground.showView("Functions");
  await playground.panes.input.locator(".cm-line", { hasText: "local.get 1" }).first().click();
  await expect(playground.view).toContainText("reached by the initial zero and 1 write, and feeds 1 write");
  await expect(playground.getMarkedLines("input", "reaches")).toHaveText(["(local i32 i32)", "local.set 1"]);
  await expect(playground.getMarkedLines("input", "fed")).toHaveText(["local.set 2"]);

  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await expect(playground.view).toContainText("This write of local 1 feeds 2 reads");
  await expect(playground.getMarkedLines("input", "fed")).toHaveText(["local.get 1", "local.get 1"]);
});

test("a long list is virtualized, and is navigable by keyboard", async ({ page, playground }) => {
  const functions = Array.from(
    { length: 3000 },
    (_, i) => `(func (export "f${i}") (result i32) (i32.add (i32.const ${i}) (i32.const 1)))`,
  );
  await page.getByRole("radio", { name: "Oz" }).check();
  await playground.openFile("many.wasm", await assembleWat(`(module ${functions.join("")})`));
  await page.getByRole("tab", { name: "Overview" }).press("ArrowRight");
  await playground.view.getByLabel("Rule").selectOption("fold-constants");
  await playground.view.getByLabel("Order").selectOption("By place");
  await expect(playground.view).toContainText("3,000 rewrites");
  await expect(playground.view.getByRole("heading", { name: "f0", exact: true })).toBeVisible();
  await playground.view.getByRole("listbox").press("End");
  await expect(playground.view.getByRole("heading", { name: "f2999" })).toBeVisible();
  await expect(playground.rows.last()).toContainText("i32.const 3000");
  expect(await playground.rows.count()).toBeLessThan(40);
});

test("lowered operations have a reason, a helper, a cost and sites, also with lowering off", async ({
  page,
  playground,
}) => {
  await playground.selectExample("Lowering for JavaScript");
  await playground.view.getByRole("button", { name: "i64.div_u" }).click();
  await expect(playground.view.getByRole("row", { name: "i64.div_u" })).toContainText(/on1\+\d+ B/);
  await expect(playground.view).toContainText(/53 bits.*Replaced by a call to a helper/);
  await playground.view.getByText("The code of whittle.i64.div_u").click();
  await expect(playground.view.locator("pre").first()).toContainText("(func $whittle.i64.div_u");
  await expect(playground.getMarkedLines("input", "place")).toHaveText("i64.div_u");
  expect(instantiateExports(await playground.downloadFile()).average(10n ** 15n, 7n)).toBe(10n ** 15n / 7n);

  await page.getByRole("button", { name: "Reset the policy" }).click();
  await expect(playground.view).toContainText("What lowering would replace");
  await expect(playground.getMarkedLines("output", "place").filter({ hasText: "i64.div_u" })).toBeVisible();
  await playground.view.getByRole("button", { name: "Lower “js”" }).click();
  await expect(playground.view).toContainText("Lowered operations");
});

test("a fact is blocked, then applied under trust, and rejected once it is stale", async ({ playground }) => {
  const getCounter = (name) => playground.view.getByRole("region", { name }).locator("strong");
  await playground.selectExample("Facts under the three policies");
  for (const [policy, blocked, applied, outOfRange] of [
    ["Hints", "1", "0", 63],
    ["Ignore", "1", "0", 63],
    ["Trust", "0", "1", 20 + 48],
  ]) {
    await playground.view.getByRole("radio", { name: policy }).check();
    await playground.waitForStatus();
    await expect(getCounter("Blocked")).toHaveText(blocked);
    await expect(getCounter("Applied")).toHaveText(applied);
    expect(instantiateExports(await playground.downloadFile()).toCharacter(20)).toBe(outOfRange);
  }

  await playground.showView("Text");
  const editor = playground.view.getByRole("textbox");
  await editor.fill((await editor.innerText()).replace(/"\\00\\00\\00"(\s+;;\s+the value)/, '"\\00\\01\\00"$1'));
  await playground.showView("Facts");
  await expect(playground.view.getByRole("region", { name: "Rejected" })).toContainText("stale-site");
});

test("each example opens on the rewrites of its pass", async ({ playground }) => {
  for (const [title, pass, expectedText] of [
    ["Dead arguments round a cycle", "dead-arguments", /dead-parameter.*even.*dead-parameter.*odd/],
    ["Guard relaxation", "relax-guards", /It gave \(ref .*needed/],
    ["Reference counts", "ref-counts", /double.*count.*releaseShared/],
  ]) {
    await playground.selectExample(title);
    await expect(playground.view.getByLabel("Pass", { exact: true })).toHaveValue(pass);
    await expect(playground.view).toContainText(expectedText);
  }
});

test("an export runs on both versions only on request, and an infinite loop is stopped", async ({
  page,
  playground,
}) => {
  const text = `(module
    (func (export "mix") (param i64 f64) (result i64 f64) (i64.add (local.get 0) (i64.const 1)) (f64.neg (local.get 1)))
    (func (export "divide") (param i32) (result i32) (i32.div_u (i32.const 1) (local.get 0)))
    (func (export "spin") (loop (br 0))))`;
  const countRunners = () => page.workers().filter((worker) => worker.url().includes("runner")).length;
  await playground.openFile("calls.wasm", await assembleWat(text));
  await playground.showView("Run");
  expect(countRunners()).toBe(0);

  await playground.callExport("mix", " 9007199254740992 ", "0");
  await expect(playground.view.getByText("9007199254740993, -0")).toHaveCount(2);
  await expect(playground.view).toContainText("Both versions agree");
  await playground.callExport("divide", "0x1_0000_0000");
  await expect(playground.view.getByRole("alert")).toContainText("does not fit in 32 bits");
  await playground.callExport("divide", "0");
  await expect(playground.view.getByText("Trapped")).toHaveCount(2);

  await playground.callExport("spin");
  await expect.poll(countRunners).toBe(2);
  await playground.view.getByRole("button", { name: "Stop" }).click();
  await expect(playground.view.getByText("Stopped", { exact: true })).toHaveCount(2);
  await expect.poll(countRunners).toBe(0);
});

test("Run compares memory and the calls to stubs, and reports what it could not compare", async ({
  page,
  playground,
}) => {
  const text = `(module (type $box (struct (field i32)))
    (import "env" "log" (func $log (param i32 i64) (result i32))) (import "env" "memory" (memory 1 2))
    (import "env" "base" (global i32)) (import "env" "table" (table 1 funcref))
    (func (export "write") (param i32) (i32.store (global.get 0) (call $log (local.get 0) (i64.const 7))))
    (func (export "box") (result anyref) (struct.new $box (i32.const 1)))
    (func (export "doomed") (param i32) (if (local.get 0) (then (i32.store (i32.const 0) (i32.const 1)) unreachable))))`;
  await playground.openFile("imports.wasm", await assembleWat(text));
  await playground.callExport("write", "5");
  await expect(playground.view).toContainText("agree on the result, 1 call to imports, and the memory “env.memory”.");
  await expect(playground.view.locator("pre")).toHaveText(["env.log(5, 7)", "env.log(5, 7)"]);
  await playground.callExport("box");
  await expect(playground.view).toContainText("What references, tables and exceptions hold was not compared.");

  await playground.expandGroup("Assumptions");
  await page.getByLabel("Traps never happen").check();
  await playground.waitForStatus();
  await playground.callExport("doomed", "1");
  await expect(playground.view).toContainText("differ in the result and the memory “env.memory”");
});

test("Run uses the file as it was opened, though it has been rebuilt since", async ({ page, playground }) => {
  const file = join(createDirectory({ "built.wasm": await createAnswerModule(1) }), "built.wasm");
  await page.getByLabel("Open a file").setInputFiles(file);
  await expect(playground.result).toContainText("built.wasm");
  await playground.waitForStatus();
  writeFileSync(file, await createAnswerModule(2, 100));
  await playground.callExport("answer");
  await expect(playground.view).toContainText("Both versions agree");
});
