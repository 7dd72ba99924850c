// Generates a general module plus hundreds of small functions that each use one value repeatedly. Rewrites interact far
// more often in such functions than in large functions, where most values have a single use.
import { chooseFeatures, FEATURES, ModuleGenerator } from "../generator/module.mjs";
import { generateDenseFunctions } from "./function.mjs";
import { KINDS } from "./kinds.mjs";

const FUNCTION_COUNT = 200;

/** Returns the module's fields, as syntax trees. The module uses a random majority of `features`. */
export function generateDenseModule(random, { features = Object.keys(FEATURES), productions } = {}) {
  const module = new ModuleGenerator(random, chooseFeatures(random, features, 0.7), productions);
  // Accesses at the end of the first page would not test bounds checks after the memory grows.
  module.maxPageCount = 1;
  module.addCommonFields();
  const kinds = KINDS.filter(({ requiredFeature }) => !requiredFeature || module.features.has(requiredFeature)).map(
    ({ weight, prepare }) => ({
      weight,
      createLocationSet: prepare(module),
    }),
  );
  for (let index = 0; index < FUNCTION_COUNT; index++)
    module.fields.push(
      ...generateDenseFunctions(module, `dense${index}`, random.pickWeightedItem(kinds).createLocationSet),
    );
  return module.getAllFields();
}
