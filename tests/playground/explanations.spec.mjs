// Tests that the playground labels and highlights the correct code for each kind of rewrite.
import { expect } from "@playwright/test";
import { assembleWat, instantiateExports } from "../support/modules.mjs";
import { test } from "./support.mjs";

const generateLines = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("\n");
const IMPORTS = '(import "env" "log" (func (param i32))) (memory (export "memory") 1)';

test("without names, an inlining names its callee as the code does, and marks its own copy", async ({
  page,
  playground,
}) => {
  const padding = generateLines(80, (index) => `(call 0 (i32.add (i32.const ${index}) (i32.const 0)))`);
  await page.getByRole("radio", { name: "O3" }).check();
  await page.getByLabel("Converge").check();
  await playground.openFile(
    "bare.wasm",
    await assembleWat(`(module ${IMPORTS} (func) (func (param i32) (result i32) (i32.clz (i32.load (local.get 0))))
      (func (export "main") (param i32) ${padding} (call 0 (call 2 (local.get 0))) (call 0 (call 2 (local.get 0))) ${padding}))`),
  );
  await playground.showRule("inline-cheap");
  await expect(playground.rows).toHaveText([/\(call \$func2 \(local\.get 0\)\)/, /\$func2/]);
  const copies = [];
  for (const row of await playground.rows.all()) {
    await row.click();
    await expect(playground.getMarkedLines("input", "place")).toHaveText("call $func2");
    await expect(playground.getMarkedLines("output", "inlined")).toHaveText(["local.get 0", "i32.load", "i32.clz"]);
    await expect(playground.getMarkedLines("input", "place")).toBeInViewport();
    await expect(playground.getMarkedLines("output", "inlined").first()).toBeInViewport();
    copies.push(
      await playground
        .getMarkedLines("output", "inlined")
        .first()
        .evaluate((line) => line.offsetTop),
    );
  }
  expect(copies[0]).not.toBe(copies[1]);
  await playground.view.getByRole("button", { name: "func2", exact: true }).click();
  await expect(playground.view).toContainText("Inlined into main");
});

test("an outlining marks its sequence and links to the new function, and a merge shows its target", async ({
  page,
  playground,
}) => {
  const sequence = generateLines(
    4,
    (index) => `(i32.store offset=${1000 + 4 * index} (local.get 0) (i32.const 123456))`,
  );
  const formatFunction = (name) =>
    `(func $${name} (param i32) (loop (call 0 (i32.load8_u (local.get 0))) (br_if 0 (i32.load (local.get 0)))))`;
  await page.getByRole("radio", { name: "Oz" }).check();
  await page.getByLabel("Outline everything").check();
  await playground.openFile(
    "runs.wasm",
    await assembleWat(`(module ${IMPORTS} ${formatFunction("_ZN3app3oneEi")} ${formatFunction("_ZN3app3twoEi")}
      ${generateLines(3, (index) => `(func (export "f${index}") (param i32) ${sequence} ${"(call 1 (local.get 0))".repeat(index)} (call 2 (memory.size)) ${"(drop (memory.grow (local.get 0)))".repeat(index)})`)})`),
  );
  await playground.showRule("repeated-run");
  await expect(playground.getMarkedLines("input", "place").filter({ hasText: "i32.store" })).toHaveCount(4);
  await expect(playground.getMarkedLines("input", "place").filter({ hasText: "i32.const 123456" })).toHaveCount(4);
  await expect(playground.getMarkedLines("output", "place").filter({ hasText: "call $outlined." })).toHaveCount(1);
  await playground.view.getByRole("button", { name: /^outlined\./ }).click();
  await expect(playground.view).toContainText("Added by Whittle");
  await playground.view.getByRole("button", { name: "Its uses" }).click();
  await expect(playground.rows).toHaveCount(3);

  await playground.view.getByRole("button", { name: /^Uses of/ }).click();
  await playground.view.getByRole("searchbox").fill("app::two(int)");
  await playground.showRule("identical-function");
  await expect(playground.view).toContainText("Merged into: app::one(int)");
  await expect(playground.getMarkedLines("output", "place")).toContainText('(func $"app::one(int)"');
});

test("the list starts with the largest saving, and bookkeeping is separate and marks a read", async ({
  playground,
}) => {
  await playground.openFile(
    "copies.wasm",
    await assembleWat(`(module ${IMPORTS} (func $large ${generateLines(20, () => "(call 0 (memory.size))")})
      (func (export "main") (param i32) (local i32)
        (local.set 1 (local.get 0))
        (if (local.get 0) (then (call 0 (i32.mul (i32.const 6) (i32.const 7))) (local.set 1 (local.get 0))))
        (i32.store (local.get 1) (i32.const 77))))`),
  );
  await playground.showView("Rewrites");
  await expect(playground.rows.first()).toContainText(/unused-function.*large/);
  await expect(playground.view.getByLabel("Rule")).not.toContainText("propagate-copy");
  await playground.view.getByRole("radio", { name: "Bookkeeping" }).check();
  await playground.showRule("propagate-copy");
  await expect(playground.rows.first()).toContainText("(local.get 1)(local.get 0)");
  await expect(playground.getMarkedLines("input", "place")).toHaveText("local.get 1");
  await expect(playground.getMarkedLines("output", "place")).toHaveText("local.get 0");

  for (const [line, correspondingLine] of [
    ["i32.const 77", "i32.const 77"],
    ["local.get 1", "local.get 0"],
  ]) {
    await playground.panes.input.locator(".cm-line", { hasText: line }).click();
    await expect(playground.getMarkedLines("output", "chosen")).toHaveText(correspondingLine);
  }
});

test("a kept guard shows its reason, and the assumption that removes it", async ({ page, playground }) => {
  await playground.openFile(
    "guard.wasm",
    await assembleWat(`(module (type $A (sub (struct (field i32)))) (type $B (sub $A (struct (field i32) (field i32))))
      (func (export "f") (param (ref $A)) (result i32) (struct.get $A 0 (ref.cast (ref $B) (local.get 0)))) (func $unused nop nop nop nop))`),
  );
  await playground.showView("Rewrites");
  await playground.view.getByRole("radio", { name: "Kept (1)" }).check();
  await expect(playground.view).toContainText(/it may trap.*The assumption that traps never happen would remove it/);
  await expect(playground.getMarkedLines("input", "place")).toHaveText("ref.cast (ref $B)");
  await playground.view.getByRole("button", { name: "Make that assumption" }).click();
  await expect(playground.view).toContainText("kept no cast or null check");
  await expect(page.getByText("makes assumptions")).toBeVisible();

  await playground.selectExample("Reference counts");
  await playground.view.getByRole("radio", { name: /^Kept/ }).check();
  await expect(playground.rows.first()).toContainText(/kept-retain.*call \$retain.*release/);
});

test("the overview explains the remaining code, and an unchecked export shows what is removed", async ({
  playground,
}) => {
  const getCard = (name) => playground.view.getByRole("region", { name });
  const formatBody = (step) =>
    generateLines(
      30,
      (index) => `(i32.store (local.get 0) (i32.load offset=${index * step} (i32.load (local.get 0))))`,
    );
  await playground.openFile(
    "crates.wasm",
    await assembleWat(`(module (memory 1)
      (func $_ZN5serde5parseE (param i32) ${formatBody(4)} (call $_ZN5serde5parseE (i32.load (local.get 0))))
      (func $_ZN5regex4findE (param i32) ${formatBody(8)} (if (local.get 0) (then (call $_ZN5regex4findE (i32.const 0)))))
      (func (export "load") (param i32) (call 0 (local.get 0)) (call 0 (local.get 0))) (func (export "search") (param i32) (call 1 (local.get 0)))
      (func (export "answer") (result i32) (i32.const 42)))`),
  );
  await expect(getCard("Code by crate or namespace").getByRole("row", { name: /serde/ })).toContainText(/\d{3} B/);
  await getCard("Why the rest is here").getByRole("button", { name: "serde::parse" }).click();
  await expect(playground.view).toContainText(/would go with it. It is kept by the export “load” → load/);
  await playground.view.getByLabel("Crate or namespace").selectOption("regex");
  await expect(playground.rows).toHaveText([/regex::find/]);

  await playground.showView("Overview");
  await getCard("Exports").getByLabel("search", { exact: true }).uncheck();
  await getCard("Exports").getByRole("button", { name: "2 functions went" }).click();
  await expect(playground.rows).toHaveText([/regex::find/, /search/]);
  await expect(playground.view).toContainText("Removed with the export “search”");
  expect(Object.keys(instantiateExports(await playground.downloadFile()))).toEqual(["load", "answer"]);
});

test("the treemap's tiles have labels, and __sort4 is demangled correctly", async ({ playground }) => {
  await expect(
    playground.view
      .locator(".tile", { hasText: "__sort4" })
      .or(playground.view.locator(".tile", { hasText: "carve" }))
      .first(),
  ).toBeVisible();
  await playground.showView("Functions");
  await playground.view.getByRole("searchbox").fill("__sort4");
  await expect(playground.rows.first()).toContainText(
    "(maze::Passage*, maze::Passage*, maze::Passage*, maze::Passage*, ",
  );
});

test("on a phone, a selected row's detail scrolls into view, and the savings bars can be read", async ({
  page,
  playground,
}) => {
  await page.setViewportSize({ width: 360, height: 640 });
  expect((await playground.view.locator(".bar div").first().boundingBox()).width).toBeGreaterThan(40);
  for (const view of ["Rewrites", "Functions"]) {
    await playground.showView(view);
    await playground.rows.nth(1).click();
    await expect(playground.view.getByRole("heading").first()).toBeInViewport();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  }
});
