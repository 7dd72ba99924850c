import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { test as base, createUpload } from "../support/browser.mjs";
import { createDirectory, root } from "../support/installed.mjs";

class Playground {
  constructor(page) {
    this.page = page;
    this.result = page.getByRole("region", { name: "Result", exact: true });
    this.view = page.getByRole("tabpanel");
    this.rows = this.view.getByRole("listbox").getByRole("option");
    this.script = this.view.getByRole("textbox", { name: /^JavaScript: / });
    this.panes = { input: page.locator(".cm-merge-a"), output: page.locator(".cm-merge-b") };
  }

  /**
   * Waits for `status`. A change sets the status to running within its event, so this never matches the previous run.
   */
  waitForStatus(status = "done") {
    return expect(this.result).toHaveAttribute("data-status", status, { timeout: 90_000 });
  }

  async openFile(name, content, status) {
    await this.page.getByLabel("Open a file").setInputFiles(createUpload(name, content));
    await expect(this.result.getByRole("heading")).toContainText(name.replace(/\.wa(t|sm)$/, ""));
    await this.waitForStatus(status);
  }

  /** Replaces the editor's text. */
  async fillEditor(text, status) {
    await this.view.getByRole("textbox").fill(text);
    await this.waitForStatus(status);
  }

  /** Filters the rewrites by the rule `id`, which selects the first. */
  async showRule(id) {
    await this.showView("Rewrites");
    await this.view.getByLabel("Rule").selectOption(id);
    await expect(this.rows.first()).toContainText(id);
  }

  async selectExample(title) {
    await this.page.getByLabel("Example").selectOption({ label: title });
    await this.waitForStatus();
  }

  showView(view) {
    return this.page.getByRole("tab", { name: view }).click();
  }

  async showJavaScript() {
    await this.showView("Lowered");
    await this.view.getByRole("radio", { name: "JavaScript" }).check();
  }

  async enableJavaScriptRun() {
    await this.showView("Run");
    await this.view.getByLabel("Also run as JavaScript").check();
  }

  expandGroup(group) {
    return this.page.locator("aside details details > summary", { hasText: group }).click();
  }

  getMarkedLines(side, mark) {
    return this.panes[side].locator(`[data-mark="${mark}"]`);
  }

  async downloadFile(name = "Download module") {
    const control = this.page.getByRole("main").getByText(name, { exact: true });
    const [download] = await Promise.all([this.page.waitForEvent("download"), control.click()]);
    return readFileSync(await download.path());
  }

  async callExport(name, ...args) {
    await this.showView("Run");
    const option = this.view.getByRole("option", { name: `${name}(` });
    await this.view.getByRole("combobox").selectOption(await option.getAttribute("value"));
    for (const [index, text] of args.entries()) await this.view.getByLabel(`Argument ${index + 1}`).fill(text);
    await this.view.getByRole("button", { name: /^Run (both|all three)$/ }).click();
  }
}

/** `playground` is the built site, served from a sub-path, after its first run. Any page error fails the test. */
export const test = base.extend({
  servedHeaders: [{}, { option: true }],
  async playground({ page, serveSite, servedHeaders }, use) {
    const site = createDirectory();
    cpSync(join(root, "web/playground/dist"), join(site, "dist/tools/a b"), { recursive: true });
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.stack));
    page.on("response", (response) => response.status() >= 400 && errors.push(response.url()));
    await page.setViewportSize({ width: 1440, height: 900 });
    await page.goto(`${await serveSite(site, servedHeaders)}tools/a%20b/`);
    const playground = new Playground(page);
    await playground.waitForStatus();
    await use(playground);
    expect(errors).toEqual([]);
  },
});
