import { expect } from "@playwright/test";
import { importInstalled } from "../support/installed.mjs";
import { assembleWat } from "../support/modules.mjs";
import { test } from "./support.mjs";

// The unused function makes the others' indices in the output differ from those in the input.
const sample = `(module (import "env" "log" (func $log (param i64))) (memory (export "memory") 1)
  (func $unused (call $log (i64.const 0)))
  (func $scale (export "scale") (param i32) (result i32)
    (if (local.get 0) (then (call $log (i64.const 5)))) (i32.mul (local.get 0) (i32.const 12345)))
  (func $divide (export "divide") (param i64 i64) (result i64)
    (i32.store (i32.const 8) (i32.const 54321)) (call $log (local.get 0)) (i64.div_u (local.get 0) (local.get 1)))
  (func $spin (export "spin") (loop (br 0))))`;

const getWasmPane = (playground) => playground.view.getByRole("textbox", { name: /^Output: / });
const selectFunction = (playground, name) =>
  playground.rows.filter({ has: playground.page.getByTitle(name, { exact: true }) }).click();

test("a function's JavaScript is shown beside its wasm, and the translator's script is fetched on demand", async ({
  context,
  page,
  playground,
}) => {
  const urls = [];
  context.on("request", (request) => urls.push(request.url()));
  const countRequests = (pattern) => urls.filter((url) => pattern.test(url)).length;
  await page.reload();
  await playground.openFile("sample.wasm", await assembleWat(sample));
  await playground.showView("Lowered");
  await playground.callExport("scale", "2");
  await expect(playground.view).toContainText("Both versions agree");
  expect(countRequests(/translator|formatter|javascript|runtime/)).toBe(0);

  await playground.showJavaScript();
  for (const [name, constant] of Object.entries({ divide: "54321", scale: "12345" })) {
    await selectFunction(playground, name);
    await expect(getWasmPane(playground)).toContainText(`i32.const ${constant}`);
    await expect(playground.script.locator(".tok-number", { hasText: constant })).toBeVisible();
  }
  await expect(playground.script.locator(".cm-line").last()).toHaveText("}");
  await expect(playground.script.locator('[style*="--depth: 1"]').first()).toBeVisible();

  await playground.enableJavaScriptRun();
  await playground.callExport("scale", "2");
  await expect(playground.view).toContainText("The output and its JavaScript agree");
  expect(countRequests(/translator/)).toBe(1);
  expect(countRequests(/whittle[\w-]*\.wasm/)).toBe(1);
  await playground.showView("Lowered");
  await expect(playground.script).toContainText("12345");
});

test("a search finds a function by its name in the JavaScript", async ({ playground }) => {
  await playground.showJavaScript();
  const name = await playground.rows.last().locator("code").innerText();
  await playground.view.getByLabel("Search functions").fill(`${name} `);
  await playground.rows.filter({ has: playground.page.getByText(name, { exact: true }) }).click();
  await expect(playground.script).toContainText(`function ${name}(`);
  await playground.view.getByLabel("Search functions").fill("no such name");
  await expect(playground.view).toContainText("No function matches.");
});

test("every exported function is listed, and a name that looks like code is not parsed as code", async ({
  playground,
}) => {
  const names = ["first", ";function f0(){", "};function f1(){}"];
  const functions = names.map((name, index) => `(func (export "${name}") (result i32) (i32.const 1234${index}))`);
  await playground.openFile("names.wasm", await assembleWat(`(module ${functions.join("")})`));
  await playground.showJavaScript();
  await expect(playground.rows).toHaveCount(3);
  for (const [index, name] of names.entries()) {
    await selectFunction(playground, name);
    await expect(getWasmPane(playground)).toContainText(`1234${index}`);
    await expect(playground.script).toContainText(`return 1234${index};`);
  }
});

test("a function with a tail call through a table is shown whole", async ({ playground }) => {
  const text = `(module (table (export "table") 1 funcref)
    (func $jump (export "jump") (param i32) (result i32)
      (return_call_indirect (param i32) (result i32) (i32.const 12345) (local.get 0))))`;
  await playground.openFile("tail.wasm", await assembleWat(text));
  await playground.showJavaScript();
  await selectFunction(playground, "jump");
  await expect(playground.script).toContainText("12345");
  await expect(playground.script).not.toContainText("as it was printed");
});

test("the download is a translation of the module that is downloaded", async ({ playground }) => {
  await playground.openFile("sample.wasm", await assembleWat(sample));
  await playground.showJavaScript();
  await expect(playground.view.getByRole("link")).toHaveAttribute("download", "sample.opt.mjs");
  const code = await playground.downloadFile("Download JavaScript");
  const runtime = await importInstalled("wasm-whittle/runtime");
  runtime.install((await import(`data:text/javascript;base64,${code.toString("base64")}`)).default);
  const { instance } = await runtime.WebAssembly.instantiate(await playground.downloadFile(), { env: { log() {} } });
  expect(instance.exports.divide(10n ** 18n, 7n)).toBe(10n ** 18n / 7n);
});

test("Run calls the JavaScript as a third version, and can stop it", async ({ page, playground }) => {
  const countRunners = () => page.workers().filter((worker) => worker.url().includes("runner")).length;
  await playground.openFile("sample.wasm", await assembleWat(sample));
  await playground.enableJavaScriptRun();
  const row = playground.view.getByRole("row", { name: /^JavaScript/ });
  await playground.callExport("divide", "1000000000000000000", "7");
  await expect(row).toContainText("Returned 142857142857142857");
  for (const pair of ["The input and the output", "The output and its JavaScript"])
    await expect(playground.view).toContainText(`${pair} agree on the result, 1 call to imports, and the memory`);
  await playground.callExport("divide", "1", "0");
  await expect(row).toContainText("Trapped");

  await playground.callExport("spin");
  await expect.poll(countRunners).toBe(3);
  await playground.view.getByRole("button", { name: "Stop" }).click();
  await expect(row).toContainText("Stopped");
  await expect.poll(countRunners).toBe(0);
});

test("a module that cannot be translated shows the reason", async ({ playground }) => {
  for (const [index, [text, reason]] of [
    ["(component (core module))", "A component cannot be translated"],
    ['(module (memory (export "m") 1 1 shared))', "uses a shared memory"],
    ['(module (memory (export "m") i64 1))', "uses a 64-bit memory"],
    ['(module (type $s (struct)) (func (export "box") (result anyref) (struct.new $s)))', "uses GC"],
  ].entries()) {
    await playground.openFile(`refused${index}.wasm`, await assembleWat(text));
    await playground.showJavaScript();
    await expect(playground.view.getByRole("alert")).toContainText(reason);
  }
  await playground.enableJavaScriptRun();
  await playground.callExport("box");
  await expect(playground.view.getByRole("row", { name: /^JavaScript/ })).toContainText("uses GC");
  await expect(playground.view).toContainText("The input and the output agree");
});

test("a failed load of the translator can be retried", async ({ context, playground }) => {
  await context.route(/translator/, (route) => route.abort());
  await playground.showJavaScript();
  await expect(playground.view.getByRole("alert")).toContainText("The translation failed");
  await context.unrouteAll();
  await playground.view.getByRole("button", { name: "Try again" }).click();
  await expect(playground.script).toContainText("function");
});

test("a long and deeply nested function is indented, and rendered one screen at a time", async ({ playground }) => {
  const cases = Array.from({ length: 500 }, (_, index) => index);
  const ends = cases.map((index) => `end ${`(call $log (i32.const ${1e9 + index}))`.repeat(40)}`);
  const text = `(module (import "env" "log" (func $log (param i32)))
    (func (export "long") (param i32) ${"block ".repeat(500)} (br_table ${cases.join(" ")} (local.get 0)) ${ends.join(" ")}))`;
  await playground.openFile("long.wasm", await assembleWat(text));
  await playground.showJavaScript();
  await expect(playground.script.locator(".cm-line").first()).toHaveText(/^function f1\(\w+\) \{$/);
  expect(await playground.script.locator(".cm-line").count()).toBeLessThan(1000);
});

test("a change of the policy translates the new output, with or without the full report", async ({
  page,
  playground,
}) => {
  await playground.showJavaScript();
  const before = await playground.downloadFile("Download JavaScript");
  await playground.expandGroup("Debugging");
  await page.getByLabel("Full report").uncheck();
  await page.getByRole("radio", { name: "O0" }).check();
  await playground.waitForStatus();
  await expect(playground.view).toContainText("This needs the full report");
  expect((await playground.downloadFile("Download JavaScript")).equals(before)).toBe(false);
});

for (const [sources, expectedText] of [
  ["blob:", "Returned 24690"],
  ["", "may not load a script from a blob: URL"],
]) {
  test.describe(`under a policy without unsafe-eval, ${sources ? "with" : "without"} blob:`, () => {
    test.use({ servedHeaders: { "Content-Security-Policy": `script-src 'self' 'wasm-unsafe-eval' ${sources}` } });
    test("the JavaScript is shown, and Run calls it or shows the reason", async ({ playground }) => {
      await playground.openFile("sample.wasm", await assembleWat(sample));
      await playground.showJavaScript();
      await selectFunction(playground, "scale");
      await expect(playground.script).toContainText(/[,*] 12345/);
      await playground.enableJavaScriptRun();
      await playground.callExport("scale", "2");
      await expect(playground.view.getByRole("row", { name: /^JavaScript/ })).toContainText(expectedText);
    });
  });
}
