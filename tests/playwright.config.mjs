import { defineConfig } from "@playwright/test";

export default defineConfig({
  testMatch: "*.spec.mjs",
  outputDir: "../test-results",
  forbidOnly: true,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 30_000 },
  workers: 1,
  // `npm run test:browser` sets CHROMIUM if one is installed. Without it, Playwright uses its own.
  use: { launchOptions: { executablePath: process.env.CHROMIUM } },
});
