// Tests that the playground's counts, sizes and names agree with the lists and the code that they describe.
import { expect } from "@playwright/test";
import { assembleWat } from "../support/modules.mjs";
import { test } from "./support.mjs";

const getExportsCard = (playground) => playground.view.getByRole("region", { name: "Exports" });

async function setDroppedExports(playground, text) {
  await playground.page.getByLabel("Exports to drop").fill(text);
  await playground.page.getByLabel("Exports to drop").blur();
  await playground.waitForStatus();
}

const formatRecursiveFunction = (name, params = "") =>
  `(func $${name} (param i32 ${params}) (call $log (i32.const ${name.length}))
    (call $${name} (local.get 0) ${params && "(local.get 1)"}) (call $log (local.get 0)))`;

test("a function is removed with an export only if keeping that export preserves it", async ({ playground }) => {
  await playground.openFile(
    "exports.wasm",
    await assembleWat(`(module (import "env" "log" (func $log (param i32)))
      (table (export "table") 1 funcref) (elem (i32.const 0) $entry)
      (func $main (export "main") (param i32) (call_indirect (local.get 0)) (if (i32.const 0) (then (call $behindDeadCall (local.get 0)))))
      (func $debugA (export "debug_a") (param i32) (call $behindDeadCall (local.get 0)) (call $shared (local.get 0))
        (if (i32.const 0) (then (call $neverCalled (local.get 0)))))
      (func $debugB (export "debug_b") (param i32) (call $log (i32.const 7)) (call $shared (local.get 0)))
      ${formatRecursiveFunction("entry", "i64")} ${["behindDeadCall", "neverCalled", "shared"].map((name) => formatRecursiveFunction(name)).join("")})`),
  );
  const card = getExportsCard(playground);
  const sizeWithAllExports = (await playground.downloadFile()).length;
  await playground.expandGroup("Exports");
  await setDroppedExports(playground, "debug_a");
  await expect(card.getByLabel("debug_a")).not.toBeChecked();
  await expect(card).toContainText(`by −${sizeWithAllExports - (await playground.downloadFile()).length} B`);
  await card.getByRole("button", { name: "2 functions went" }).click();
  await expect(playground.rows).toHaveText([/debugA/, /behindDeadCall/]);

  await setDroppedExports(playground, "debug_*");
  await playground.view.getByRole("button", { name: /Went with/ }).click();
  for (const [name, description] of [
    ["debugB", "Removed with the export “debug_b”"],
    ["shared", "Removed with the exports that the policy drops"],
    ["neverCalled", "Removed, because nothing needs it"],
  ]) {
    await playground.rows.filter({ hasText: name }).click();
    await expect(playground.view).toContainText(description);
  }

  await playground.showView("Overview");
  await expect(card.getByRole("checkbox", { checked: false })).toHaveCount(2);
  await card.getByLabel("debug_b").check();
  await expect(playground.page.getByLabel("Exports to drop")).toHaveValue("debug_a");
  await playground.waitForStatus();
  const { length } = WebAssembly.Module.exports(new WebAssembly.Module(await playground.downloadFile()));
  expect(length).toBe(3);
});

test("a chain names globals and tables as the code does, after renumbering", async ({ playground }) => {
  await playground.openFile(
    "chains.wasm",
    await assembleWat(`(module (import "env" "log" (func $log (param i32))) (import "env" "use" (func $use (param funcref)))
      (table 1 funcref) (table 2 funcref) (elem (table 1) (i32.const 0) func $entry $entry)
      (global i32 (i32.const 0)) (global $"the callback" (mut funcref) (ref.func $target))
      (func $main (export "main") (param i32 funcref) (call $use (global.get 1)) (global.set 1 (local.get 1))
        (call $use (table.get 1 (local.get 0))))
      ${formatRecursiveFunction("entry")} ${formatRecursiveFunction("target")})`),
  );
  await playground.showView("Functions");
  for (const [name, kind, identifier] of [
    ["entry", "table", "$table1"],
    ["target", "global", '$"the callback"'],
  ]) {
    await playground.rows.filter({ hasText: name }).click();
    await expect(playground.view.locator(".chain")).toContainText(`main → ${kind} ${identifier}`);
    await playground.rows.filter({ hasText: "main" }).click();
    await expect(playground.panes.output).toContainText(`${kind}.get ${identifier}`);
  }
});

test("each pass's count is the length of the list that it opens", async ({ playground }) => {
  const rows = playground.view.locator(".savings tr", { has: playground.page.getByRole("button") });
  const counts = await rows.locator("td:nth-child(2)").allTextContents();
  expect(counts.length).toBeGreaterThan(5);
  for (const [index, count] of counts.entries()) {
    await rows.nth(index).getByRole("button").click();
    await expect(playground.view.locator(".result-count")).toHaveText(new RegExp(`^${count} rewrites?$`));
    await playground.showView("Overview");
  }
});
