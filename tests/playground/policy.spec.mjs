import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { createUpload } from "../support/browser.mjs";
import { command, createDirectory, importInstalled, root } from "../support/installed.mjs";
import { assembleWat, getCustomSection, instantiateExports } from "../support/modules.mjs";
import { test } from "./support.mjs";

const { optimize } = await importInstalled("wasm-whittle");

const text = `(module (@custom "extra" "abc")
  (func $kept (export "it's, kept") (param i32) (result i32) (i32.popcnt (i32.add (local.get 0) (i32.mul (i32.const 2) (i32.const 3)))))
  (func $other (export "other")))`;

async function fillField(page, label, value) {
  await page.getByLabel(label, { exact: true }).fill(value);
  await page.getByLabel(label, { exact: true }).blur();
}

test("the controls build a policy, and the API call and the command produce the page's bytes", async ({
  page,
  playground,
}) => {
  const input = await assembleWat(text);
  await playground.openFile("my app.wasm", input);
  for (const group of ["Assumptions", "Lowering", "Exports", "Debugging", "Passes"])
    await playground.expandGroup(group);
  await page.getByRole("radio", { name: "Oz" }).check();
  await page.getByRole("radio", { name: "Hints" }).check();
  for (const label of ["Converge", "Traps never happen", "Closed world", "For JavaScript", "Keep names"])
    await page.getByLabel(label, { exact: true }).check();
  await page.getByLabel("simplify", { exact: true }).uncheck();
  await fillField(page, "Exports to keep", " it's, kept \n");
  await fillField(page, "Custom sections to drop", "extra");
  await playground.waitForStatus();

  const output = await playground.downloadFile();
  expect(Object.keys(instantiateExports(output))).toEqual(["it's, kept"]);
  expect(getCustomSection(output, "extra")).toBeUndefined();
  expect(getCustomSection(output, "name")).toBeDefined();

  await playground.showView("Use it");
  const readSnippet = (name) => playground.view.getByRole("region", { name }).locator("pre").textContent();
  const parsePolicy = async (name, pattern) => new Function(`return ${pattern.exec(await readSnippet(name))[1]}`)();
  const policy = await parsePolicy("API", /optimize\(input, (.*)\);/s);
  expect(policy).toEqual({
    level: "Oz",
    facts: "hints",
    converge: true,
    trapsNeverHappen: true,
    closedWorld: true,
    lower: ["js"],
    debug: "names",
    disable: ["simplify"],
    keepExports: ["it's, kept"],
    stripSections: ["extra"],
  });
  expect(await parsePolicy("Bundler plugin", /policy: (.*) \}\)\]/s)).toEqual(policy);
  expect(Buffer.from((await optimize(input, policy)).bytes)).toEqual(output);

  const cwd = createDirectory({ "my app.wasm": input });
  execSync((await readSnippet("Command line")).replace("npx wasm-whittle", `"${command}" -q`), { cwd });
  expect(readFileSync(join(cwd, "my app.opt.wasm"))).toEqual(output);
});

test("a policy that does not match the module is rejected with the name, and can be reset", async ({
  page,
  playground,
}) => {
  await playground.expandGroup("Assumptions");
  await fillField(page, "Retain", "missing");
  await fillField(page, "Release", "absent");
  await expect(playground.result.getByRole("alert")).toContainText("missing");
  await page.getByRole("button", { name: "Reset the policy" }).click();
  await playground.waitForStatus();
});

test("a source map is rewritten, and without the full report the views offer to enable it", async ({
  page,
  playground,
}) => {
  await playground.expandGroup("Debugging");
  const map = JSON.stringify({ version: 3, sources: ["maze.cpp"], mappings: "AAAA" });
  await page.getByLabel("Add a source map").setInputFiles(createUpload("latin.map", Buffer.from('"café"', "latin1")));
  await expect(page.getByText("latin.map: line 1 is not valid UTF-8")).toBeVisible();
  await page.getByLabel("Add a source map").setInputFiles(createUpload("maze.wasm.map", map));
  await playground.waitForStatus();
  const output = await playground.downloadFile();
  expect(String(getCustomSection(output, "sourceMappingURL"))).toContain("maze.opt.wasm.map");
  await playground.showView("Use it");
  const line = await playground.view.getByRole("region", { name: "Command line" }).locator("pre").textContent();
  const cwd = createDirectory({
    "maze.wasm": readFileSync(join(root, "web/playground/src/examples/maze.wasm")),
    "maze.wasm.map": map,
  });
  execSync(line.replace("npx wasm-whittle", `"${command}" -q`), { cwd });
  expect(readFileSync(join(cwd, "maze.opt.wasm"))).toEqual(output);
  await expect(playground.view.getByRole("region", { name: "API" })).toContainText('sourceMapURL: "maze.opt.wasm.map"');

  await fillField(page, "Source map URL", "out.map");
  await page.getByLabel("Full report").uncheck();
  await playground.waitForStatus();
  expect(JSON.parse(await playground.downloadFile("Source map")).sources).toEqual(["maze.cpp"]);
  expect(String(getCustomSection(await playground.downloadFile(), "sourceMappingURL"))).toContain("out.map");

  await playground.showView("Rewrites");
  await playground.view.getByRole("button", { name: "Run with the full report" }).click();
  await expect(playground.rows.first()).toBeVisible();
});

test("a link keeps the policy and the text, and a truncated one is reported", async ({ context, page, playground }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await playground.openFile("small.wat", text);
  await page.getByRole("radio", { name: "O1" }).check();
  await page.getByRole("button", { name: "Copy link" }).click();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await expect(page).toHaveURL(link);

  await page.goto("about:blank");
  await page.goto(link);
  await playground.waitForStatus();
  await expect(page.getByRole("radio", { name: "O1" })).toBeChecked();
  await expect(playground.view.getByRole("textbox")).toContainText("it's, kept");

  await page.goto(link.slice(0, -20));
  await expect(page.getByRole("alert")).toContainText("link was cut short");
});
