// npm run fuzz:native -- reader|facts|pipeline|dwarf [LIBFUZZER_OPTION...]: builds a target, seeds its corpus and runs it.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@bytecodealliance/jco";
import { exitWithError, root, runProgram } from "../../../scripts/lib/process.ts";
import { runWorkflow } from "../../../scripts/lib/targets.ts";
import { useToolchain } from "../../../scripts/lib/toolchain.ts";
import { assembleCase, makeCase } from "../../support/fuzzer/cases.mjs";
import { printModule } from "../../support/fuzzer/generator/tree.mjs";
import { MODES } from "../../support/fuzzer/modes.mjs";
import { dwarfSeeds } from "./dwarf-seeds.mjs";

const MAX_LENGTH = 4096;
const SEED_COUNT = 300;

/** Returns the facts of `module`, as the section payload or, if `asJson`, as JSON. */
async function extractFacts(module, asJson) {
  const { readFacts } = await import("../../../npm/dist/index.js");
  if (asJson) return Buffer.from(JSON.stringify(await readFacts(module)));
  return new Uint8Array(WebAssembly.Module.customSections(new WebAssembly.Module(module), "compiler.facts")[0]);
}

const [target, ...options] = process.argv.slice(2);
if (!["reader", "facts", "pipeline", "dwarf"].includes(target))
  exitWithError(`The target must be reader, facts, pipeline or dwarf; got ${target}.`);
useToolchain();
runWorkflow("libfuzzer");

const corpus = `build/libfuzzer/corpus-${target}`;
mkdirSync(join(root, corpus), { recursive: true });
const modes = target === "facts" ? [MODES["true-facts"]] : Object.values(MODES).filter((mode) => mode !== MODES.dense);
for (let seed = 0; seed < (target === "dwarf" ? 0 : SEED_COUNT); seed++) {
  const testCase = makeCase(seed, { passIds: [], mode: modes[seed % modes.length] });
  // Every seventh module keeps its name section.
  const module = await (seed % 7 === 0 ? parse(printModule(testCase.fields)) : assembleCase(testCase));
  const bytes = target === "facts" ? await extractFacts(module, seed % 2 === 0) : module;
  if (bytes.length <= MAX_LENGTH) writeFileSync(join(root, corpus, `seed-${seed}`), bytes);
}
if (target === "dwarf")
  for (const [seed, bytes] of dwarfSeeds.entries()) writeFileSync(join(root, corpus, `seed-${seed}`), bytes);
const defaults = [`-max_len=${MAX_LENGTH}`, "-max_total_time=60", "-timeout=20", "-artifact_prefix=build/libfuzzer/"];
runProgram(`build/libfuzzer/fuzz_${target}`, corpus, ...defaults, ...options);
