// A mode varies the test cases, to cover what a plain module cannot. Every member is optional:
//
//   denseEvery                 the interval between seeds that generate dense functions (dense/module.mjs)
//   chooseOverrides(random)    fields that override the random policy
//   features                   the features that its modules may use
//   getOptions(overrides)      more options of `generateModule`, given the result of `chooseOverrides`
//   finishModule(bytes, seed)  the module to optimize, for example with a custom section added. It is called again
//                              for each step of shrinking, so its result must depend only on `bytes` and `seed`.
//   buildOutput(bytes, policy) replaces the optimizer; returns `{ api, module }`, a JavaScript API and a module for it
import { attachFalseFacts } from "./facts/false-facts.mjs";
import { attachObservedFacts } from "./facts/observed.mjs";
import { LOWERED_PATTERNS } from "./features.mjs";
import { FEATURES } from "./generator/module.mjs";
import { productions as translationShapes } from "./generator/translation.mjs";
import { productions as wideArithmetic } from "./generator/wide-arithmetic.mjs";

async function buildTranslation(bytes, policy) {
  const { translate } = await import("../../../npm/dist/index.js");
  const { WebAssembly: api } = await import("../../../npm/dist/runtime.js");
  const { code } = await translate(bytes, policy);
  // A module loaded by `import()` would never be garbage-collected.
  return { api, module: new api.Module(new Function(`"use strict";${code.replace("export default", "return")}`)()) };
}

/** The generator's name for the feature that a lowering removes, where the names differ. */
const LOWERED_FEATURES = { js: "floats", "tail-call": "tail-calls", "extended-const": "extended-constants" };

/** Returns a random value for the policy field `lower`, with one, a few or most of the lowerings. */
function chooseLowerings(random) {
  const names = Object.keys(LOWERED_PATTERNS);
  return [...new Set([random.pickItem(names), ...random.pickSubset(names, random.pickItem([0, 0, 0.15, 0.4, 0.8]))])];
}

export const MODES = {
  plain: { denseEvery: 50 },
  dense: { denseEvery: 1 },
  lowering: {
    denseEvery: 50,
    chooseOverrides: (random) => ({ lower: chooseLowerings(random) }),
    getOptions: ({ lower }) => ({
      requiredFeatures: lower.map((name) => LOWERED_FEATURES[name] ?? name),
      productions: lower.includes("wide-arithmetic") ? wideArithmetic : [],
    }),
  },
  linking: { getOptions: () => ({ requiredFeatures: ["gc"], failureChance: 0.4 }) },
  // Dense modules are excluded, because they observe the bits of NaNs.
  translation: {
    features: Object.keys(FEATURES).filter((name) => !["gc", "memory64", "threads", "relaxed-simd"].includes(name)),
    getOptions: () => ({ productions: translationShapes, canonicalizesNans: true }),
    buildOutput: buildTranslation,
  },
  "true-facts": {
    chooseOverrides: () => ({ facts: "trust" }),
    finishModule: attachObservedFacts,
  },
  "false-facts": {
    chooseOverrides: (random) => ({ facts: random.pickItem(["ignore", "hints", "hints"]) }),
    finishModule: attachFalseFacts,
  },
};
