// Saves and minimizes failing test cases.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { print } from "@bytecodealliance/jco";
import { assembleCase, findFailure } from "../support/fuzzer/cases.mjs";
import { printModule } from "../support/fuzzer/generator/tree.mjs";
import { bisectPasses, shrinkModule, shrinkPolicy } from "./shrink.mjs";

// The timeout of one run during shrinking, in milliseconds. Shrinking occasionally creates infinite loops.
const SHRINKING_TIMEOUT = 250;

/** Formats the header comment of a saved case, from which `readHeader` recovers the seed and the policy. */
function formatHeader({ seed }, { kind, detail, policy }, notes = []) {
  const lines = [kind, ...detail.split("\n").slice(0, 12), ...notes, `case: ${JSON.stringify({ seed, policy })}`];
  return lines.map((line) => `;; ${line}\n`).join("");
}

export function readHeader(text) {
  const json = /^;; case: (.*?)\r?$/m.exec(text)?.[1];
  if (!json) throw new Error('The file has no line such as ;; case: {"seed":1,"policy":{"level":"Oz"}}');
  return JSON.parse(json);
}

/** Writes NAME.wasm, NAME.wat and the output's text. Returns the text of the case. */
export async function saveCase(directory, name, testCase, failure, notes) {
  mkdirSync(directory, { recursive: true });
  const text = formatHeader(testCase, failure, notes) + printModule(testCase.fields);
  writeFileSync(join(directory, `${name}.wat`), text);
  writeFileSync(join(directory, `${name}.wasm`), await assembleCase(testCase));
  if (failure.output) writeFileSync(join(directory, `${name}.out.wat`), await print(failure.output).catch(String));
  return text;
}

/**
 * Shrinks the module of `testCase` in place, for at most `seconds`. Returns its failure and the pass ids that it
 * requires.
 */
export async function minimizeCase(optimizer, passIds, testCase, originalFailure, seconds) {
  let failure = originalFailure;
  const reproduceFailure = async (policy) => {
    const input = await assembleCase(testCase).catch(() => undefined);
    const found = input && (await findFailure(optimizer, input, { ...testCase, policy }, SHRINKING_TIMEOUT));
    return found?.kind === originalFailure.kind ? found : undefined;
  };
  const updateFailure = async (policy) => {
    const found = await reproduceFailure(policy);
    failure = found ?? failure;
    return found;
  };
  const policy = await shrinkPolicy(originalFailure.policy, updateFailure);
  const deadline = Date.now() + seconds * 1000;
  await shrinkModule(testCase.fields, () => Date.now() < deadline && updateFailure(policy));
  return { failure, needed: await bisectPasses(policy, passIds, reproduceFailure) };
}
