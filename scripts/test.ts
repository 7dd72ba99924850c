// npm test [-- SUITE...]
import { globSync } from "node:fs";
import { root, runProgram, runSteps } from "./lib/process.ts";
import { buildPackage, runWorkflow, targets } from "./lib/targets.ts";
import { useChromium, useFrameworks, useHosts, useSolver, useToolchain } from "./lib/toolchain.ts";

let isBuilt = false;
let isPlaygroundBuilt = false;
let isBrowserReady = false;

function ensurePackageBuilt(): void {
  if (isBuilt) return;
  targets.native();
  buildPackage();
  isBuilt = true;
}

function ensurePlaygroundBuilt(): void {
  if (isPlaygroundBuilt) return;
  ensurePackageBuilt();
  targets.playground();
  isPlaygroundBuilt = true;
}

function runBrowserTests(...args: string[]): void {
  ensurePlaygroundBuilt();
  if (!isBrowserReady) {
    useChromium();
    isBrowserReady = true;
  }
  runProgram("playwright", "test", "--config", "tests", ...args);
}

/** Runs the `*.test.mjs` files of `suite` in Node, and its `*.spec.mjs` files in Chromium. */
function runTestSuite(suite: string): void {
  // Playwright's filters are regular expressions, which match forward slashes on every platform.
  const findFiles = (kind: string) =>
    globSync(`tests/${suite}/*.${kind}.mjs`, { cwd: root }).map((file) => file.replaceAll("\\", "/"));
  const testFiles = findFiles("test");
  const specFiles = findFiles("spec");
  ensurePackageBuilt();
  if (testFiles.length > 0) runProgram("node", "--test", ...testFiles);
  // The playground has most of the browser tests, and each of its files is independent.
  if (specFiles.length > 0) runBrowserTests(...specFiles, ...(suite === "playground" ? ["--workers=2"] : []));
}

function proveRules(): void {
  useSolver();
  runWorkflow("proofs");
  runProgram("node", "--test", "tests/proofs/*.test.mjs");
}

function runHostTests(): void {
  useHosts();
  ensurePlaygroundBuilt();
  // The timeout only terminates a host that hangs.
  runProgram("node", "--test", "--test-timeout=600000", "tests/hosts/*.test.mjs");
}

function runToolchainTests(): void {
  useFrameworks();
  ensurePackageBuilt();
  runProgram("node", "--test", "tests/toolchains/*.test.mjs");
}

useToolchain();
const suites = {
  native: () => runWorkflow("native"),
  sanitize: () => runWorkflow("sanitize"),
  proofs: proveRules,
  api: () => runTestSuite("api"),
  command: () => runTestSuite("command"),
  plugins: () => runTestSuite("plugins"),
  package: () => runTestSuite("package"),
  optimizer: () => runTestSuite("optimizer"),
  lowering: () => runTestSuite("lowering"),
  translation: () => runTestSuite("translation"),
  debugging: () => runTestSuite("debugging"),
  explaining: () => runTestSuite("explaining"),
  facts: () => runTestSuite("facts"),
  fuzz: () => runTestSuite("fuzz"),
  playground: () => runTestSuite("playground"),
  hosts: runHostTests,
};
// Not run by default: `browser` repeats the suites' Playwright tests, and `toolchains` is large and slow.
await runSteps({ ...suites, browser: () => runBrowserTests(), toolchains: runToolchainTests }, Object.keys(suites));
