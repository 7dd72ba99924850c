import { expect } from "@playwright/test";
import { createUpload } from "../support/browser.mjs";
import { assembleWat, createAnswerModule, instantiateExports, readLargeModule } from "../support/modules.mjs";
import { test } from "./support.mjs";

test("an invalid upload is diagnosed, and a valid one is optimized, downloaded and run", async ({ playground }) => {
  await playground.openFile("page.wasm", "<html>", "failed");
  await expect(playground.result.getByRole("alert")).toContainText("HTML page");
  await playground.openFile("latin.wat", Buffer.from('(module\n(data "café"))', "latin1"), "failed");
  await expect(playground.result.getByRole("alert")).toContainText("Line 2 is not valid UTF-8");
  await expect(playground.result.getByRole("link")).toHaveCount(0);

  const input = await createAnswerModule(42);
  await playground.openFile("my app.wasm", input);
  const output = await playground.downloadFile();
  expect(output.length).toBeLessThan(input.length);
  expect(instantiateExports(output).answer()).toBe(42);
  await expect(playground.result).toContainText(`${input.length} B → ${output.length} B`);

  const report = JSON.parse(await playground.downloadFile("Report"));
  expect(report.outputSize).toBe(output.length);
  expect(report.rewrites[0].sites.length).toBeGreaterThan(0);
});

test("a dropped file is opened, and the previous module's assumptions are not kept for it", async ({
  page,
  playground,
}) => {
  await playground.selectExample("Guard relaxation");
  await expect(page.getByText("makes assumptions")).toBeVisible();
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "dropped.wasm"));
      return transfer;
    },
    [...(await createAnswerModule(7))],
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await playground.waitForStatus();
  expect(instantiateExports(await playground.downloadFile()).answer()).toBe(7);
  await expect(page.getByText("makes assumptions")).toHaveCount(0);
});

test("a run is cancelled in progress, its worker terminates, and the next one works", async ({ page, playground }) => {
  await page.getByLabel("Open a file").setInputFiles(createUpload("large.wasm", readLargeModule()));
  await page.waitForFunction(() => {
    if (!(document.querySelector(".result progress")?.value > 0)) return false;
    [...document.querySelectorAll("button")].find((button) => button.textContent === "Cancel").click();
    return true;
  });
  await playground.waitForStatus("cancelled");
  await expect.poll(() => page.workers().length).toBe(0);

  await page.getByRole("radio", { name: "O0" }).check();
  await playground.waitForStatus();
  expect(WebAssembly.validate(await playground.downloadFile())).toBe(true);
});

test("the assembler loads on demand, and assembly and validation errors are marked on their line", async ({
  page,
  playground,
}) => {
  expect(page.workers().filter((worker) => worker.url().includes("assembler"))).toEqual([]);
  await page.getByRole("button", { name: "Write text" }).click();
  const editor = playground.view.getByRole("textbox");
  const underlined = playground.view.locator(".cm-lintRange-error");

  await editor.fill("(module\n  (func\n    i32.cnst 1))");
  await expect(playground.result.getByRole("alert")).toContainText("Line 3, column 5");
  await expect(underlined.first()).toContainText("i32.cnst");

  await editor.fill('(module\n  (import "a" "b" (func))\n  (func $good)\n  (func $bad (result i32) f32.const 1))');
  await expect(playground.result.getByRole("alert")).toContainText(/Line 4, column 38, in function \$bad: .*i32/);
  await expect(playground.view.locator(".cm-line", { has: page.locator(".cm-lintRange-error") })).toContainText("$bad");

  await editor.fill('(module (func (export "f") (result i32) (i32.mul (i32.const 6) (i32.const 7))))');
  await playground.waitForStatus();
  await expect(underlined).toHaveCount(0);
  expect(instantiateExports(await playground.downloadFile()).f()).toBe(42);
});

test("a validation error is marked on its instruction, folded or flat, however long the text", async ({
  playground,
}) => {
  const filler = Array.from(
    { length: 8000 },
    (_, i) => `  (func $f${i} (param i32) (drop (local.get 0))) ;; (func`,
  ).join("\n");
  const invalidFunction = `(func $bad (param $x i32) (; nop ;) (local (ref null func))
    (block $out (if (local.get $x) (then nop (br $out)) (else (drop (i32.load offset=4 (i32.const 0))))))
    loop (result i32) local.get $x end
    (drop (i64.add
      (i64.const 1) (local.get $x))))`;
  await playground.openFile("long.wat", `(module (memory 1)\n${filler}\n${invalidFunction})`, "failed");
  await expect(playground.result.getByRole("alert")).toContainText("Line 8005, column 11, in function $bad");
  await expect(playground.view.locator(".cm-line:has(.cm-lintRange-error)")).toHaveText("    (drop (i64.add");
  await expect(playground.view.locator(".cm-lintRange-error").first()).toBeInViewport();

  await playground.openFile("bad.wasm", await assembleWat("(module (func) (func (result i32) f32.const 1))"), "failed");
  await expect(playground.result.getByRole("alert")).toContainText(/In function 1, at offset 0x/);
});

test("text and binary are distinguished by content, and a wrong file named .wat is diagnosed", async ({
  playground,
}) => {
  const text = '(module (func (export "answer") (result i32) i32.const 6))';
  const files = {
    "binary.wat": await createAnswerModule(6),
    "text.wasm": text,
    "wide.wat": Buffer.from(`\uFEFF${text}`, "utf16le"),
  };
  for (const [name, content] of Object.entries(files)) {
    await playground.openFile(name, content);
    expect(instantiateExports(await playground.downloadFile()).answer()).toBe(6);
  }
  await playground.openFile("page.wat", "<!doctype html>", "failed");
  await expect(playground.result.getByRole("alert")).toContainText("HTML page");
});

test("after a failed fetch of the assembler, text works without a reload", async ({ context, page, playground }) => {
  for (const pattern of [/assembler.*\.js$/, /wasm-tools.*\.wasm$/]) {
    await context.route(pattern, (route) => route.abort());
    await page.getByRole("button", { name: "Write text" }).click();
    await expect(playground.result.getByRole("alert")).toContainText("annot load the assembler");
    await context.unroute(pattern);
  }
  await page.getByRole("button", { name: "Run again" }).click();
  await playground.waitForStatus();
  expect(instantiateExports(await playground.downloadFile()).answer(0)).toBe(42);
});

test("a text file with a BOM and CRLF opens in the editor", async ({ playground }) => {
  await playground.openFile("five.wat", '\uFEFF(module\r\n  (func (export "f") (result i32) i32.const 5))\r\n');
  await expect(playground.view.getByRole("textbox")).toContainText("i32.const 5");
  expect(instantiateExports(await playground.downloadFile()).f()).toBe(5);
});

test("a component's functions are shown, one core module at a time", async ({ page, playground }) => {
  const formatCoreModule = (name, padding) =>
    `(core module (func $${name} (export "f") (result i32) ${"nop ".repeat(padding)} (i32.add (i32.const 1) (i32.const 2))))`;
  const input = await assembleWat(`(component ${formatCoreModule("small", 0)} ${formatCoreModule("large", 20)})`);
  await playground.openFile("component.wasm", input);
  await expect(playground.result).toContainText(`${input.length} B → ${(await playground.downloadFile()).length} B`);
  await playground.showRule("fold-constants");
  await expect(playground.getMarkedLines("input", "place")).toHaveText("i32.add");
  await playground.showView("Functions");
  await expect(playground.view).toContainText("Output: large");
  await page.getByLabel("Core module").selectOption("0");
  await expect(playground.view).toContainText("Output: small");
  await playground.view.getByRole("radio", { name: "Pass by pass" }).check();
  await expect(playground.view.getByLabel("Step")).toContainText("simplify");
});

test("HTML in a function name is escaped in every view", async ({ page, playground }) => {
  const name = "<img src=x onerror=document.title='broken'><b>bold</b>";
  const text = `(module (@custom "${name}" "abc")
    (func (@name "${name}") (export "${name}") (param i64) (result i64)
      (i64.popcnt (i64.add (local.get 0) (i64.const 0)))))`;
  await playground.openFile("<b>name.wasm", await assembleWat(text));
  for (const view of ["Overview", "Rewrites", "Functions", "Lowered", "Run"]) {
    await playground.showView(view);
    await expect(playground.view).toContainText(name);
    await expect(page.locator("main img, main b")).toHaveCount(0);
  }
  await playground.showJavaScript();
  await expect(playground.script).toBeVisible();
  await expect(playground.rows.filter({ hasText: name })).toBeVisible();
  await expect(page.locator("main img, main b")).toHaveCount(0);
  await expect(page).toHaveTitle("Whittle playground");
});
