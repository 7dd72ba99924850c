// Tests the keyboard focus, double clicks and the layout on a phone.
import { expect } from "@playwright/test";
import { test } from "./support.mjs";

test("the focus stays on a field or a button that is used, and a double click cancels once", async ({
  page,
  playground,
}) => {
  // The page's timers are paused, so a run does not start.
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  const target = page.getByLabel("Target", { exact: true });
  await target.fill("Safari 15");
  await target.press("Enter");
  await expect(target).toHaveValue("safari15");
  await expect(target).toBeFocused();

  const [cancel, runAgain, reset] = ["Cancel", "Run again", "Reset the policy"].map((name) =>
    page.getByRole("button", { name }),
  );
  await cancel.focus();
  await page.keyboard.down("Enter");
  await expect(runAgain).toBeFocused();
  // A second `down` is a key repeat.
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await playground.waitForStatus("cancelled");
  await page.keyboard.press("Enter");
  await expect(cancel).toBeFocused();
  await cancel.dblclick();
  await playground.waitForStatus("cancelled");

  await reset.press("Enter");
  await expect(target).toHaveValue("");
  await expect(reset).toBeFocused();

  await cancel.focus();
  await page.clock.resume();
  await playground.waitForStatus();
  await page.keyboard.press("Tab");
  await expect(page.getByRole("link", { name: "Download module" })).toBeFocused();
});

/** Returns the words in `root` that are split across lines, although they would fit on one. */
function findBrokenWords(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const brokenWords = [];
  const range = new Range();
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    for (const { 0: word, index } of node.data.matchAll(/\w[\w.]{0,24}/g)) {
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) brokenWords.push(word);
    }
  }
  return brokenWords;
}

test("on a phone, no name breaks inside a word, and the notice of Copy link is visible", async ({
  context,
  page,
  playground,
}) => {
  await context.grantPermissions(["clipboard-write"]);
  await page.setViewportSize({ width: 360, height: 740 });
  await playground.openFile(
    "lanes.wat",
    `(module (memory 1) (func $convert_and_store (export "convert_and_store") (param f64 i32)
      (v128.store (local.get 1) (i16x8.extadd_pairwise_i8x16_u (v128.load (local.get 1))))
      (i64.store (local.get 1) (i64.trunc_sat_f64_u (local.get 0))))) ;; ${"x".repeat(100_000)}`,
  );
  await page.getByLabel("Target", { exact: true }).fill("safari14");
  await page.keyboard.press("Enter");
  await playground.waitForStatus();
  for (const view of ["Overview", "Rewrites", "Functions", "Lowered", "Facts", "Run", "Use it"]) {
    await playground.showView(view);
    await expect(playground.view).not.toContainText("Loading…");
    expect.soft(await playground.view.evaluate(findBrokenWords), view).toEqual([]);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(360);
  }

  const getOverflow = ({ scrollWidth, clientWidth }) => scrollWidth - clientWidth;
  for (const tab of await page.getByRole("tab").all()) expect(await tab.evaluate(getOverflow)).toBe(0);

  await page.getByRole("button", { name: "Copy link" }).click();
  const notice = page.getByText("Copied, with the policy");
  await expect(notice).toBeInViewport({ ratio: 1 });
  expect(await notice.evaluate(getOverflow)).toBe(0);
});
