// Tests that the page never presents a stale result as current, and never loses the user's input.
import { expect } from "@playwright/test";
import lz from "lz-string";
import { createUpload } from "../support/browser.mjs";
import { createAnswerModule, instantiateExports, readLargeModule } from "../support/modules.mjs";
import { test } from "./support.mjs";

const decodeLink = (page) => lz.decompressFromEncodedURIComponent(page.url().split("#")[1]);
const formatModule = (value) => `(module (func (export "answer") (result i32) i32.const ${value}))`;

test("during a run the last result is marked as out of date, and another file's is cleared", async ({
  page,
  playground,
}) => {
  await playground.openFile("app.wasm", await createAnswerModule(1));
  await playground.expandGroup("Assumptions");
  // The page's timers are paused, so the run does not start.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.getByLabel("Traps never happen").check();
  await expect(playground.result).toContainText("out of date");
  await expect(playground.result).not.toContainText("Raw");
  await expect(playground.view).toHaveAttribute("aria-busy", "true");

  await page.getByLabel("Open a file").setInputFiles(createUpload("app.wasm", await createAnswerModule(2)));
  await expect(playground.view).toHaveText("Optimizing…");
  await expect(page.getByLabel("Traps never happen")).not.toBeChecked();
  await page.clock.resume();
  await page.getByRole("button", { name: "Use its assumptions and exports again" }).click();
  await expect(page.getByLabel("Traps never happen")).toBeChecked();
  await playground.waitForStatus();
  expect(instantiateExports(await playground.downloadFile()).answer()).toBe(2);
});

test("a reload prompts for an uploaded file, and keeps the assumptions and the exports", async ({
  page,
  playground,
}) => {
  await playground.openFile("mine.wasm", await createAnswerModule(3));
  await playground.expandGroup("Assumptions");
  await page.getByLabel("Traps never happen").check();
  await playground.view.getByLabel("memory", { exact: true }).uncheck();
  await playground.waitForStatus();
  await expect.poll(() => decodeLink(page)).toContain("keepExports");
  await page.reload();
  await expect(playground.view).toContainText("Open “mine.wasm” to go on");
  await expect(page.getByRole("alert")).toHaveCount(0);
  await playground.openFile("mine.wasm", await createAnswerModule(3));
  await expect(page.getByText("makes assumptions")).toBeVisible();
  expect(Object.keys(instantiateExports(await playground.downloadFile()))).toEqual(["answer"]);
});

test("the links of the first release still open", async ({ page, playground }) => {
  const navigateToHash = async (hash, status) => {
    await page.evaluate((next) => (location.hash = next), hash);
    await playground.waitForStatus(status);
  };
  await navigateToHash(
    "N4IgpgHghgtgDgGzCAXCA5gVygJwCYDOIANCHAPYICWAxgJ6qhIBuYCqIA8gF4kgAuOKHAIA5MKxwAJYXDAA7VIMxgAvqqA",
  );
  await expect(page.getByLabel("Example")).toHaveValue("guards");
  await expect(page.getByRole("radio", { name: "Oz" })).toBeChecked();
  await navigateToHash(
    "N4IgLgpgHmIFwgBQFsD2ATArgGwgAkQDNMA7AYwOgAdUAnMPAHREOYEoDaIBnHBgSwDMAJg5DhAOjKoS3BgFY2bEABoQNbPzIBPeKFwA3CNnggA8gEYQAX2tA",
  );
  await expect(playground.view.getByRole("textbox")).toContainText("i32.const 5");
  await navigateToHash(
    "N4IgDg9gNglgxgTxALlAFwE4EMwGcByApgG6EYASOYhAdipgK6EA0IA1oYWAKIAekGNLhQBtEFhq4A7mRABdAL4KgA",
    "awaiting",
  );
  await playground.openFile("any.wasm", await createAnswerModule(4));
  expect(Object.keys(instantiateExports(await playground.downloadFile()))).toEqual(["answer"]);
});

test("typed text survives Write text, the examples and a reload, with its undo history", async ({
  page,
  playground,
}) => {
  const editor = playground.view.getByRole("textbox");
  const examples = page.getByLabel("Example");
  await page.getByRole("button", { name: "Write text" }).click();
  await playground.fillEditor(formatModule(11));
  await page.getByRole("button", { name: "Write text" }).click();
  await expect(editor).toContainText("$answer");
  await page.goBack();
  await expect(editor).toHaveText(formatModule(11));

  await examples.press("ArrowUp");
  await expect(examples).toHaveValue("lowering");
  await examples.selectOption({ label: "1. module.wat, 1 line" });
  await playground.showView("Overview");
  await playground.showView("Text");
  await editor.press("ControlOrMeta+z");
  await expect(editor).toContainText("$answer");

  // This text is too long for a link.
  const noise = readLargeModule().subarray(20_000, 30_000).toString("base64");
  await playground.fillEditor(`${formatModule(12)} ;; ${noise}`);
  await expect.poll(() => decodeLink(page)).toContain('"file"');
  await page.reload();
  await playground.waitForStatus();
  expect(instantiateExports(await playground.downloadFile()).answer()).toBe(12);
});

test("searches, selections and arguments survive a change of tab or policy, and Back works", async ({
  page,
  playground,
}) => {
  const search = playground.view.getByRole("searchbox");
  const selectedRow = playground.view.locator('[role="option"][aria-selected="true"]');
  await playground.showView("Functions");
  await search.fill("maze");
  await playground.rows.nth(1).click();
  const name = await selectedRow.locator(".name").textContent();
  await playground.showView("Rewrites");
  await search.fill("unused-value");
  await expect(playground.rows.first()).toContainText("unused-value");
  await playground.rows.nth(3).click();
  const site = await selectedRow.textContent();
  await playground.callExport("shortestPath", "7", "9");

  await page.getByLabel("Converge").check();
  await playground.waitForStatus();
  await expect(playground.view.getByLabel("Argument 2")).toHaveValue("9");
  await page.goBack();
  await expect(search).toHaveValue("unused-value");
  await expect(selectedRow).toHaveText(site);
  await page.goBack();
  await expect(search).toHaveValue("maze");
  await expect(selectedRow).toContainText(name);
  await expect(page.getByLabel("Converge")).toBeChecked();

  await playground.openFile("next.wasm", await createAnswerModule(5));
  await page.goBack();
  await expect(playground.result).toContainText("maze.wasm");
  await page.goForward();
  await expect(playground.result).toContainText("next.wasm");
});
