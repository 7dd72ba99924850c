import AxeBuilder from "@axe-core/playwright";
import { expect } from "@playwright/test";
import { test } from "./support.mjs";

/** For each view, a selector that matches once it has loaded. */
const views = {
  Overview: ".tile",
  Rewrites: ".panes",
  Functions: ".panes",
  Lowered: ".panes",
  Run: "form",
  "Use it": "pre",
};

for (const [colorScheme, width] of [
  ["light", 1440],
  ["dark", 360],
]) {
  test(`axe reports no serious violation and nothing overflows, in ${colorScheme} at ${width} pixels`, async ({
    page,
    playground,
  }) => {
    test.slow();
    async function checkAccessibility(label, selector = "main") {
      const { violations } = await new AxeBuilder({ page }).include(selector).setLegacyMode().analyze();
      const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
      expect
        .soft(
          serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
          label,
        )
        .toEqual([]);
      expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), label).toBe(width);
    }
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });

    for (const [view, content] of Object.entries(views)) {
      await playground.showView(view);
      await playground.view.locator(content).first().scrollIntoViewIfNeeded();
      await checkAccessibility(view);
    }
    await playground.showJavaScript();
    await playground.script.scrollIntoViewIfNeeded();
    await checkAccessibility("JavaScript");
    await playground.enableJavaScriptRun();
    await playground.callExport("shortestPath", "7", "9");
    await expect(playground.view).toContainText("The output and its JavaScript agree");
    await checkAccessibility("Run with JavaScript");
    await playground.selectExample("Guard relaxation");
    await playground.showJavaScript();
    await expect(playground.view.getByRole("alert")).toBeVisible();
    await checkAccessibility("A rejected translation");

    await playground.selectExample("Facts under the three policies");
    await checkAccessibility("Facts");
    await playground.showView("Functions");
    await playground.view.getByRole("radio", { name: "Pass by pass" }).check();
    await expect(playground.view.getByLabel("Step")).toBeVisible();
    await checkAccessibility("Pass by pass");

    await playground.showView("Text");
    for (const group of ["Assumptions", "Lowering", "Exports", "Debugging", "Passes"])
      await playground.expandGroup(group);
    await expect(page.getByLabel("inline", { exact: true })).toBeVisible();
    await checkAccessibility("Text and the policy", "html");
  });
}
