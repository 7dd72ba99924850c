import { expect } from "@playwright/test";
import { importInstalled } from "../support/installed.mjs";
import { instantiateExports } from "../support/modules.mjs";
import { test } from "./support.mjs";

const { inspect } = await importInstalled("wasm-whittle");

const vectors = `(func $double (export "double") (param i32) (result i32)
  (i32x4.extract_lane 1 (i32x4.add (i32x4.splat (local.get 0)) (i32x4.splat (local.get 0)))))`;

test("a target lowers what its engines lack, or reports why it cannot", async ({ page, playground }) => {
  const field = page.getByLabel("Target", { exact: true });
  async function setTarget(engines, status) {
    await field.fill(engines);
    await field.blur();
    await playground.waitForStatus(status);
  }
  await playground.openFile("lanes.wat", Buffer.from(`(module ${vectors})`));
  await setTarget("safary15", "failed");
  await expect(field).toHaveAccessibleDescription(/"safary15"; it takes one of chrome/);

  await setTarget("Safari 15 chrome100");
  const bytes = await playground.downloadFile();
  expect([instantiateExports(bytes).double(21), (await inspect(bytes)).features]).toEqual([42, []]);
  await playground.showView("Use it");
  await expect(playground.view).toContainText("--target=safari15,chrome100");

  await page.reload();
  await playground.waitForStatus();
  await expect(field).toHaveValue("safari15, chrome100");
  await playground.showView("Lowered");
  await playground.view.getByRole("button", { name: "i32x4.add" }).click();
  await expect(playground.rows).toHaveText([/double/]);
  await playground.view.getByRole("radio", { name: "Engines" }).check();
  await expect(playground.view.getByRole("row", { name: "Safari" })).toHaveText(/16\.4 simd\s*11/);

  await playground.showView("Text");
  await playground.fillEditor(
    '(module (func $same (export "same") (param v128) (result v128) (local.get 0)))',
    "failed",
  );
  await expect(playground.result.getByRole("alert")).toHaveText(
    /^The target cannot be met: .*same.* uses simd, which safari 15 lacks/,
  );

  await setTarget("", "done");
  await playground.expandGroup("Lowering");
  await playground.expandGroup("Vectors");
  await page.getByLabel("SIMD", { exact: true }).check();
  await playground.waitForStatus();
  await playground.showView("Lowered");
  await playground.view.getByRole("radio", { name: "Operations" }).check();
  await expect(playground.view.getByRole("list", { name: "What stays" })).toContainText("simd stays in");
});
