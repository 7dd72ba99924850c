// The differential fuzzer's command. docs/testing.md describes it.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { useHosts } from "../../scripts/lib/toolchain.ts";
import { assembleCase, findFailure, makeCase } from "../support/fuzzer/cases.mjs";
import { FEATURES } from "../support/fuzzer/generator/module.mjs";
import { MODES } from "../support/fuzzer/modes.mjs";
import { createNativeOptimizer, listPassIds, loadPackageOptimizer } from "../support/fuzzer/optimizers.mjs";
import { minimizeCase, readHeader, saveCase } from "./failures.mjs";

const { values: options, positionals: savedCases } = parseArgs({
  allowPositionals: true,
  options: {
    minutes: { type: "string", default: "1" },
    cases: { type: "string", default: "Infinity" },
    seed: { type: "string", default: `${Date.now() % 1e9}` },
    native: { type: "string" },
    firefox: { type: "boolean" },
    mode: { type: "string", default: "plain" },
    features: { type: "string", default: Object.keys(FEATURES).join() },
    policy: { type: "string", default: "{}" },
    shrink: { type: "string", default: "30" },
    keep: { type: "string", default: "2" },
    out: { type: "string", default: "build/fuzz" },
  },
});

function requireKnownNames(description, names, table) {
  const unknown = names.find((name) => !(name in table));
  if (unknown !== undefined)
    throw new Error(`Unknown ${description} "${unknown}"; expected one of ${Object.keys(table).join(", ")}`);
}

const features = options.features.split(",").filter(Boolean);
requireKnownNames("feature", features, FEATURES);
requireKnownNames("mode", [options.mode], MODES);
const mode = MODES[options.mode];
const overrides = JSON.parse(options.policy);
const optimizer = options.native ? createNativeOptimizer(options.native) : await loadPackageOptimizer();

async function startFirefox() {
  if (mode.buildOutput) throw new Error(`--firefox cannot run the mode ${options.mode}`);
  useHosts();
  const { startFirefoxEngine } = await import("../support/fuzzer/firefox/engine.mjs");
  return startFirefoxEngine();
}

await using engine = options.firefox ? await startFirefox() : undefined;

async function replayCase(path) {
  const text = readFileSync(path, "utf8");
  const { seed, policy } = readHeader(text);
  const testCase = { seed, text, mode, engine, policy: { ...policy, ...overrides } };
  const failure = await findFailure(optimizer, await assembleCase(testCase), testCase);
  console.log(`${path}: ${failure ? `${failure.kind}\n${failure.detail}` : "passes"}`);
  if (failure) process.exitCode = 1;
}

async function reportFailure(testCase, failure, passIds) {
  await saveCase(options.out, `${testCase.seed}`, testCase, failure);
  console.log(`seed ${testCase.seed}: ${failure.kind}`);
  if (Number(options.shrink) === 0 || !failure.policy) return;
  const minimized = await minimizeCase(optimizer, passIds, testCase, failure, Number(options.shrink));
  const notes = [`needs: ${minimized.needed.join(", ") || "nothing that can be disabled"}`];
  const text = await saveCase(options.out, `${testCase.seed}.small`, testCase, minimized.failure, notes);
  console.log(`${text.split("\n").slice(0, 60).join("\n")}\n;; saved as ${options.out}/${testCase.seed}.small.wat\n`);
}

async function runFuzzer() {
  const passIds = await listPassIds(optimizer);
  const seedsByKind = new Map();
  const first = Number(options.seed);
  const deadline = Date.now() + Number(options.minutes) * 60_000;
  let count = 0;
  for (; count < Number(options.cases) && Date.now() < deadline; count++) {
    const testCase = makeCase(first + count, { passIds, mode, features, engine });
    Object.assign(testCase.policy, overrides);
    const failure = await findFailure(optimizer, await assembleCase(testCase), testCase);
    if (!failure) continue;
    const seeds = [...(seedsByKind.get(failure.kind) ?? []), testCase.seed];
    seedsByKind.set(failure.kind, seeds);
    if (seeds.length <= Number(options.keep)) await reportFailure(testCase, failure, passIds);
  }
  console.log(`${count} cases from seed ${first}: ${[...seedsByKind.values()].flat().length} failed`);
  for (const [kind, seeds] of seedsByKind)
    console.log(`${`${seeds.length}`.padStart(6)}  ${kind}  (${seeds.slice(0, 5).join(" ")})`);
  if (seedsByKind.size > 0) process.exitCode = 1;
}

for (const path of savedCases) await replayCase(path);
if (savedCases.length === 0) await runFuzzer();
