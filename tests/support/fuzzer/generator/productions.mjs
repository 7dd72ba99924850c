// A production generates one code pattern: `makeNode(generator, type)` returns a node, or undefined if it does not
// apply. `canProduce` tests a result type, `requiredFeature` names a feature, and `hasEffects` excludes pure functions.
import * as calls from "./calls.mjs";
import * as control from "./control.mjs";
import * as exceptions from "./exceptions.mjs";
import * as memory from "./memory.mjs";
import * as numbers from "./numbers.mjs";
import * as observations from "./observations.mjs";
import * as references from "./references.mjs";
import * as subtypedImports from "./subtyped-imports.mjs";
import * as variables from "./variables.mjs";
import * as vectors from "./vectors.mjs";

const FAMILIES = [
  calls,
  control,
  exceptions,
  memory,
  numbers,
  observations,
  references,
  subtypedImports,
  variables,
  vectors,
];

/** Chooses the productions for one module. Randomized weights find more bugs than a uniform mix. */
export function chooseProductions(random, features, extra) {
  const randomizeWeights = (list, factor) =>
    list
      .filter(({ requiredFeature }) => !requiredFeature || features.has(requiredFeature))
      .map((production) => ({
        ...production,
        weight: production.weight * factor * random.pickItem([0.05, 0.5, 1, 1, 1, 2, 4]),
      }));
  return {
    productions: [
      ...FAMILIES.flatMap((family) => randomizeWeights(family.productions, random.pickItem([0.3, 1, 1, 2]))),
      ...randomizeWeights(extra, 1),
    ],
    conditions: randomizeWeights([...numbers.conditions, ...references.conditions], 1),
  };
}
