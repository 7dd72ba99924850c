// Runs fuzzer cases in SpiderMonkey, which checks an imported function's type at run time where V8 does not.
import { test } from "node:test";
import { assertSeededCasesPass } from "../support/fuzzer/assertions.mjs";
import { startFirefoxEngine } from "../support/fuzzer/firefox/engine.mjs";

test("seeded cases behave the same before and after optimization in Firefox", async () => {
  await using engine = await startFirefoxEngine();
  await assertSeededCasesPass("plain", { caseCount: 300, engine });
  await assertSeededCasesPass("lowering", { caseCount: 100, engine });
  await assertSeededCasesPass("linking", { caseCount: 200, engine });
});
