// A test case is a module and a policy, both generated from one seed. `findFailure` runs it.
import { parse, print } from "@bytecodealliance/jco";
import { iterateSections } from "../../../npm/src/sections.ts";
import { Random } from "../random.mjs";
import { generateDenseModule } from "./dense/module.mjs";
import { findNewFeatures, LOWERED_PATTERNS } from "./features.mjs";
import { generateModule } from "./generator/module.mjs";
import { printModule } from "./generator/tree.mjs";
import { emulateWideArithmetic, WIDE_INSTRUCTION } from "./generator/wide-arithmetic.mjs";
import { observeRun, runInNode } from "./node-engine.mjs";

export const SIZE_GUARD = "size-guard";

function choosePolicy(random, passIds) {
  const policy = { level: random.pickItem(["Oz", "Oz", "Oz", "Oz", "Os", "Os", "O3", "O3", "O2", "O1", "O0"]) };
  const optionalIds = passIds.filter((id) => id !== SIZE_GUARD);
  policy.disable = random.nextBoolean(0.25) ? random.pickSubset(optionalIds, random.pickItem([0.03, 0.1, 0.4])) : [];
  // The size guard's fallback to the input's code would hide a miscompilation that also increases the size.
  if (passIds.includes(SIZE_GUARD) && random.nextBoolean(0.85)) policy.disable.push(SIZE_GUARD);
  if (random.nextBoolean(0.3)) policy.lower = random.pickSubset(Object.keys(LOWERED_PATTERNS), 0.6);
  if (random.nextBoolean(0.25)) policy.closedWorld = true;
  if (random.nextBoolean(0.25)) policy.trapsNeverHappen = true;
  if (random.nextBoolean(0.05)) policy.report = "full";
  if (random.nextBoolean(0.7)) policy.outline = "all";
  if (random.nextBoolean(0.1)) policy.converge = true;
  if (policy.level === "Os" && random.nextBoolean(0.25)) policy.disable.push("rebuild");
  return policy;
}

/** `mode` is an entry of modes.mjs, `features` restricts the module's features, and `engine` runs the module. */
export function makeCase(seed, { passIds, mode, features, engine }) {
  const random = new Random(seed);
  const overrides = mode.chooseOverrides?.(random);
  const isDense = mode.denseEvery && (seed + 1) % mode.denseEvery === 0;
  const allowed = mode.features?.filter((name) => features?.includes(name) ?? true) ?? features;
  const fields = (isDense ? generateDenseModule : generateModule)(random, {
    features: allowed,
    ...mode.getOptions?.(overrides),
  });
  return { seed, fields, policy: { ...choosePolicy(random, passIds), ...overrides }, mode, engine };
}

/** Returns `bytes`, or a module that emulates wide arithmetic if `text` uses it. */
const toRunnableModule = (bytes, text) => (text.match(WIDE_INSTRUCTION) ? parse(emulateWideArithmetic(text)) : bytes);

/** Removes the name section, which the assembler writes last. */
function stripNames(bytes) {
  const { payload } = [...iterateSections(bytes)].findLast(({ id }) => id !== 0) ?? { payload: bytes };
  return bytes.subarray(0, payload.byteOffset + payload.length - bytes.byteOffset);
}

/** Returns the binary of a test case, without the name section. Throws if the module is invalid. */
export async function assembleCase({ seed, fields, text = printModule(fields), mode }) {
  const bytes = stripNames(await parse(text));
  new WebAssembly.Module(await toRunnableModule(bytes, text));
  return mode?.finishModule ? mode.finishModule(bytes, seed) : bytes;
}

const createFailure = (kind, detail = "") => ({ kind, detail });

/** Removes case-specific numbers and paths from `message`, so that failures can be grouped by it. */
function normalizeMessage(message) {
  const lines = message.split("\n");
  const line = lines.find((candidate) => /Assertion|ERROR:|runtime error/.test(candidate)) ?? lines[0];
  const sourceLocation = /\w+\.(cpp|h):\d+/.exec(line)?.[0];
  return (
    sourceLocation ??
    line
      .replace(/\S*input\.wasm:?|WebAssembly\.Module\(\):|Compiling function \S+ failed:/g, "")
      .replace(/0x\w+|\d+/g, "N")
      .trim()
      .slice(0, 100)
  );
}

function compareRuns(expected, actual) {
  const length = Math.max(expected.events.length, actual.events.length);
  let index = 0;
  while (index < length && expected.events[index] === actual.events[index]) index++;
  if (actual.hasTimedOut) return createFailure("the output times out", `after event ${index}`);
  if (index === length) return undefined;
  return createFailure(
    "the output behaves differently",
    `event ${index}\n  input:  ${expected.events[index]}\n  output: ${actual.events[index]}`,
  );
}

const listDependencies = (text) => [...new Set(text.match(/(?<=^ {2}\(import )"[^"]*"/gm))].join();

async function compareFiles(input, output, policy) {
  const lower = policy.lower ?? [];
  const mustShrink =
    policy.level === "Oz" &&
    lower.length === 0 &&
    !policy.disable?.includes(SIZE_GUARD) &&
    (policy.facts ?? "ignore") === "ignore";
  if (mustShrink && output.length > input.length)
    return createFailure("Oz increases the size", `${input.length} to ${output.length} bytes`);
  const [inputText, text] = [await print(input), await print(output)];
  if (listDependencies(text) !== listDependencies(inputText))
    return createFailure("the imported modules differ", listDependencies(text));
  const [feature] = findNewFeatures(inputText, text, lower);
  if (feature) return createFailure(`new feature: ${feature}`);
  const loweredFeatures = lower.filter(
    (name) => !output.warnings?.some((warning) => warning.startsWith(`${name} stays in `)),
  );
  const remaining = loweredFeatures.map((name) => LOWERED_PATTERNS[name].exec(text)?.[0].trim()).find(Boolean);
  return remaining && createFailure("a lowered operation remains", remaining);
}

/** Returns the reference module for the output: `input`, with instructions that the engine cannot check replaced. */
async function buildReference(optimizer, input, { lower = [] }) {
  if (lower.length === 0) return input;
  const text = await print(input);
  const runnable = await toRunnableModule(input, text);
  // The engine may choose another result for a relaxed instruction than lowering does.
  const lowersRelaxed = lower.some((name) => name.endsWith("simd")) && text.includes(".relaxed_");
  return lowersRelaxed ? optimizer(runnable, { level: "O0", lower: ["relaxed-simd"] }) : runnable;
}

/**
 * Compares a valid `input` with the output of `optimizer`, and returns the first failure, if any. `timeout` limits the
 * input's run, in milliseconds.
 */
export async function findFailure(
  optimizer,
  input,
  { seed, policy: requestedPolicy, mode, engine = runInNode },
  timeout = 3000,
) {
  const reference = await buildReference(optimizer, input, requestedPolicy);
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(reference));
  const options = { seed, closedWorld: requestedPolicy.closedWorld, timeout };
  const expected = await engine(reference, imports, options);
  if (expected.hasTimedOut) return createFailure("the input times out");
  const policy = expected.hasTrapped ? { ...requestedPolicy, trapsNeverHappen: false } : requestedPolicy;

  if (mode?.buildOutput) {
    const failure = await mode.buildOutput(input, policy).then(
      ({ api, module: built }) =>
        compareRuns(expected, observeRun(built, imports, { ...options, api, timeout: timeout * 10 })),
      (error) => createFailure(`no output: ${normalizeMessage(error.message)}`, error.message),
    );
    return failure && { ...failure, policy };
  }

  let output;
  let actual;
  try {
    output = await optimizer(input, policy);
    actual = await engine(output, imports, { ...options, timeout: timeout * 2 });
  } catch (error) {
    return {
      ...createFailure(`${output ? "invalid output" : "no output"}: ${normalizeMessage(error.message)}`, error.message),
      policy,
      output,
    };
  }
  const failure = compareRuns(expected, actual) ?? (await compareFiles(input, output, policy));
  return failure && { ...failure, policy, output };
}
