// Tests that each site's marks are in view, and are on the code that its text names.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { findInputIndices, findTypeRanges } from "../../web/playground/src/workers/signatures.ts";
import { generateModule } from "../support/fuzzer/generator/module.mjs";
import { printModule } from "../support/fuzzer/generator/tree.mjs";
import { root } from "../support/installed.mjs";
import { assembleWat } from "../support/modules.mjs";
import { Random } from "../support/random.mjs";
import { findMarkError, walkList, walkPasses } from "./site-walk.mjs";
import { test } from "./support.mjs";

const IMPORTS = '(import "env" "log" (func $log (param i32))) (memory (export "memory") 1)';
const generateLines = (count, createLine) => Array.from({ length: count }, (_, index) => createLine(index)).join("\n");
const getCurrentLine = (playground, side) => playground.panes[side].locator("[aria-current]");

/** Returns the largest of the GC modules that the first seeds generate. */
function generateGcModule() {
  const options = { features: ["gc", "tail-calls", "sign-ext"], requiredFeatures: ["gc"] };
  const texts = Array.from({ length: 100 }, (_, seed) => printModule(generateModule(new Random(seed), options)));
  return assembleWat(texts.reduce((longest, text) => (text.length > longest.length ? text : longest)));
}

const MODULES = {
  Rust: () => readFileSync(join(root, "node_modules/gecko-profiler-demangle/index_bg.wasm")),
  "C++": () => readFileSync(join(root, "web/playground/src/examples/maze.wasm")),
  GC: generateGcModule,
};

for (const [language, loadModule] of Object.entries(MODULES)) {
  for (const level of ["Os", "Oz"]) {
    test(`the marks of every pass are in view and match the text, in ${language} at ${level}`, async ({
      page,
      playground,
    }) => {
      test.slow();
      await page.getByRole("radio", { name: level }).check();
      await playground.openFile("walked.wasm", await loadModule());
      const sites = await walkPasses(playground, (pass) => (/^(inline|outline|dead-arguments)$/.test(pass) ? 16 : 6));
      const errors = sites.map((site) => ({ error: findMarkError(site), ...site })).filter(({ error }) => error);
      expect(errors).toEqual([]);
      expect(sites.length).toBeGreaterThan(50);
      expect(new Set(sites.map(({ pass }) => pass)).size).toBeGreaterThan(10);
    });
  }
}

test("a dead parameter is marked in its own signature, after a horizontal scroll", async ({ playground }) => {
  await playground.openFile(
    "parameter.wasm",
    await assembleWat(`(module ${IMPORTS}
      (func $${"long_name_".repeat(20)} (param i32 f64 i32 i64)
        (loop (call $log (local.get 0)) (br_if 0 (i32.load (local.get 2)))) ${"(call $log (memory.size))".repeat(9)})
      (func (export "main") (param i32 f64 i64) (call 1 (local.get 0) (local.get 1) (memory.size) (local.get 2))))`),
  );
  await playground.showRule("dead-parameter");
  const sites = await walkList(playground, 2);
  expect(sites.map(findMarkError)).toEqual([undefined, undefined]);
  expect(sites.map(({ input }) => input.item)).toEqual(["f64", "i64"]);
  expect(sites[1].explanation).toMatch(/number 3 in the input.*was inlined into “main”/);
  await expect(playground.getMarkedLines("output", "inlined").first()).toBeInViewport();
});

test("a parameter is found in the input's signature after earlier removals", () => {
  const header = '(func $"f(param i64)" (type $t) (param i32 (ref null $"a b") f64) (result i32)';
  const types = findTypeRanges(header, "param").map(({ from, to }) => header.slice(from, to));
  expect(types).toEqual(["i32", '(ref null $"a b")', "f64"]);
  expect(findInputIndices([{ index: 0, count: 3 }], 3, 2)).toEqual([1, 2]);
  expect(findInputIndices([], 3, 2)).toBeUndefined();
});

test("an inlining is followed to a constant, and into the function that its caller was merged into", async ({
  page,
  playground,
}) => {
  // The callers become identical only after inlining and the removal of the unused constant.
  const formatCaller = (name) => `(func $${name} (export "${name}") (param i32) (drop (i32.const ${name.charCodeAt(0)}))
    ${generateLines(8, (index) => `(call $log (i32.load offset=${index} (local.get 0)))`)}
    (i32.store (local.get 0) (call $get_answer)) (call $log (call $count_zeros (local.get 0))))`;
  await page.getByRole("radio", { name: "Oz" }).check();
  await playground.openFile(
    "merged.wasm",
    await assembleWat(`(module ${IMPORTS} (func $get_answer (result i32) (i32.const 42))
      (func $count_zeros (param i32) (result i32) (i32.clz (local.get 0))) ${formatCaller("one")} ${formatCaller("two")})`),
  );
  await playground.showView("Rewrites");
  await playground.view.getByLabel("Pass", { exact: true }).selectOption("inline");
  const sites = await walkList(playground, 4);
  expect(sites.map(findMarkError).filter(Boolean)).toEqual([]);
  const findSite = (callee) => sites.findLast(({ input }) => input.text === `call $${callee}`);
  expect(findSite("get_answer").output.text).toBe("i32.const 42");
  expect(findSite("get_answer").explanation).toContain("its result, the marked “i32.const 42”");
  const mergedSites = sites.filter(({ explanation }) => explanation.includes("“two” was merged into “one”"));
  expect(mergedSites.map(({ output }) => output.mark).sort()).toEqual(["inlined", "place"]);
});

test("a click in the code keeps the site's marks, and a button returns to them", async ({ playground }) => {
  const padding = generateLines(150, (index) => `(call $log (i32.const ${index}))`);
  await playground.openFile(
    "click.wasm",
    await assembleWat(`(module ${IMPORTS} (func $unused ${padding})
      (func (export "main") (param i32) ${padding} (call $log (i32.mul (local.get 0) (i32.const 1024))) ${padding}))`),
  );
  await playground.showRule("mul-power-of-two");
  await playground.panes.input.getByText("i32.const 149").first().click();
  await expect(playground.getMarkedLines("input", "chosen")).toHaveText("i32.const 149");
  await expect(playground.getMarkedLines("input", "place")).toHaveText("i32.mul");
  await playground.panes.input.getByRole("textbox").press("Control+End");
  await expect(getCurrentLine(playground, "input")).not.toBeInViewport();
  await playground.view.getByRole("button", { name: "Back to the site" }).click();
  await expect(getCurrentLine(playground, "input")).toBeInViewport();
  await expect(getCurrentLine(playground, "output")).toHaveText("i32.shl");
  await expect(playground.getMarkedLines("input", "chosen")).toHaveCount(0);
});

test("a step collapses its unchanged lines, and a click expands them in both panes", async ({ playground }) => {
  const padding = generateLines(10, (index) => `(call $log (i32.const ${index}))`);
  await playground.openFile(
    "collapsed.wasm",
    await assembleWat(`(module ${IMPORTS} (func $unused ${generateLines(150, (index) => `(call $log (i32.const ${index}))`)})
      (func (export "main") (param i32) ${padding} (call $log (i32.mul (local.get 0) (i32.const 1024)))))`),
  );
  await playground.showRule("mul-power-of-two");
  await playground.view.getByRole("radio", { name: "Pass by pass" }).check();
  const collapsedLines = playground.view.getByText(/^\d+ unchanged lines$/);
  await expect(collapsedLines).toHaveCount(2);
  await collapsedLines.first().click();
  await expect(collapsedLines).toHaveCount(0);
});
