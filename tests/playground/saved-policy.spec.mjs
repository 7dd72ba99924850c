// Tests that the user's policy is never lost, and that an example's policy does not apply to other inputs.
import { expect } from "@playwright/test";
import lz from "lz-string";
import { createAnswerModule, instantiateExports } from "../support/modules.mjs";
import { test } from "./support.mjs";

const listExports = async (playground) => Object.keys(instantiateExports(await playground.downloadFile()));
const getRestoreButton = (page) => page.getByRole("button", { name: "Use its assumptions and exports again" });

test("assumptions and export lists survive wrong files", async ({ page, playground }) => {
  const policy = { trapsNeverHappen: true, keepExports: ["answer"] };
  const badge = page.getByText("makes assumptions");
  const hash = lz.compressToEncodedURIComponent(JSON.stringify({ file: "mine.wasm", policy }));
  await page.evaluate((next) => (location.hash = next), hash);
  await playground.waitForStatus("awaiting");

  await test.step("the file that a link asks for", async () => {
    await playground.openFile("wrong.wasm", await createAnswerModule(1));
    await expect(badge).toHaveCount(0);
    await playground.openFile("mine.wasm", await createAnswerModule(2));
    await expect(badge).toBeVisible();
    await expect(getRestoreButton(page)).toHaveCount(0);
  });

  await test.step("the same bytes, under any name", async () => {
    await playground.openFile("page.wasm", "<html>", "failed");
    await playground.openFile("copy.wasm", await createAnswerModule(2));
    await expect(badge).toBeVisible();
    expect(await listExports(playground)).toEqual(["answer"]);
  });

  await test.step("other bytes only on request", async () => {
    await playground.openFile("other.wasm", "<html>", "failed");
    await playground.openFile("mine.wasm", await createAnswerModule(3));
    await expect(badge).toHaveCount(0);
    await playground.expandGroup("Assumptions");
    await page.getByLabel("Closed world").check();
    await getRestoreButton(page).click();
    await expect(page.getByLabel("Traps never happen")).toBeChecked();
    await expect(page.getByLabel("Closed world")).toBeChecked();
  });

  await test.step("other bytes with the same name, after a reload", async () => {
    await playground.waitForStatus();
    await page.reload();
    await playground.waitForStatus("awaiting");
    await playground.openFile("mine.wasm", await createAnswerModule(4));
    await expect(badge).toHaveCount(0);
    await expect(getRestoreButton(page)).toBeVisible();
  });
});

test("each text keeps its policy through a reload", async ({ page, playground }) => {
  await page.getByRole("button", { name: "Write text" }).click();
  await playground.view.getByRole("textbox").fill("(module)");
  await playground.expandGroup("Assumptions");
  await page.getByRole("radio", { name: "O1" }).check();
  await page.getByLabel("Closed world").check();
  await page.getByLabel("Example").selectOption("facts");
  // The reload precedes the update of the URL.
  await page.getByRole("radio", { name: "O2" }).check();
  await page.getByRole("radio", { name: "O3" }).check();
  await page.reload();
  await expect(page.getByRole("radio", { name: "O3" })).toBeChecked();
  await page
    .getByLabel("Example")
    .selectOption({ index: (await page.getByLabel("Example").getByRole("option").count()) - 1 });
  await expect(page.getByRole("radio", { name: "O1" })).toBeChecked();
  await expect(page.getByText("makes assumptions")).toBeVisible();
});

test("an example's lowering is not inherited after an edit, a reload or another lowering", async ({
  page,
  playground,
}) => {
  await page.getByLabel("Example").selectOption("lowering");
  await playground.showView("Text");
  await playground.view.getByRole("textbox").fill("(module)");
  await page.reload();
  await playground.expandGroup("Lowering");
  const [exampleLowering, userLowering] = ["For JavaScript", "SIMD"].map((label) =>
    page.getByLabel(label, { exact: true }),
  );
  await playground.expandGroup("Vectors");
  await userLowering.check();
  await expect(exampleLowering).toBeChecked();
  await playground.openFile("mine.wasm", await createAnswerModule(1));
  await expect(exampleLowering).not.toBeChecked();
  await expect(userLowering).toBeChecked();
  await expect(getRestoreButton(page)).toHaveCount(0);
});
