import assert from "node:assert/strict";
import { assembleCase, findFailure, makeCase } from "./cases.mjs";
import { MODES } from "./modes.mjs";
import { listPassIds, loadPackageOptimizer } from "./optimizers.mjs";

/** Runs the seeds below `caseCount` of the mode `modeName` through the package. `engine` defaults to Node's. */
export async function assertSeededCasesPass(modeName, { caseCount, engine }) {
  const optimizer = await loadPackageOptimizer();
  const passIds = await listPassIds(optimizer);
  for (let seed = 0; seed < caseCount; seed++) {
    const testCase = makeCase(seed, { passIds, mode: MODES[modeName], engine });
    const failure = await findFailure(optimizer, await assembleCase(testCase), testCase);
    const options = `--mode ${modeName} --seed ${seed} --cases 1${engine ? " --firefox" : ""}`;
    assert.ok(!failure, `${failure?.kind}; to shrink it: npm run fuzz -- ${options}`);
  }
}
