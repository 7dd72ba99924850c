// Generates a valid module whose runs terminate, rarely trap and are deterministic.
import { addFunctions, declareFunctions } from "./functions.mjs";
import { makeHostImports } from "./observations.mjs";
import { chooseProductions } from "./productions.mjs";
import { addGlobals, addMemories, addTables, addTags } from "./storage.mjs";
import { addSubtypedImports } from "./subtyped-imports.mjs";
import { addTailCycle } from "./tail-cycle.mjs";
import { makeField } from "./tree.mjs";
import { TypeRegistry } from "./types.mjs";

/** The prerequisites of each feature. Floats count as a feature, so that some modules are integer-only. */
export const FEATURES = {
  floats: [],
  "mutable-globals": [],
  "sign-ext": [],
  "nontrapping-fptoint": ["floats"],
  "multi-value": [],
  "bulk-memory": [],
  "reference-types": ["bulk-memory"],
  simd: ["floats"],
  "relaxed-simd": ["simd"],
  "tail-calls": [],
  "extended-constants": [],
  "multiple-memories": [],
  memory64: [],
  "typed-references": ["reference-types"],
  gc: ["typed-references"],
  exceptions: ["reference-types"],
  "legacy-exceptions": [],
  threads: [],
};

export function addPrerequisites(names) {
  const features = new Set(names);
  for (const name of features) for (const prerequisite of FEATURES[name]) features.add(prerequisite);
  return features;
}

/** Chooses about `fraction` of the `allowed` features, plus those of `required` that are allowed. */
export function chooseFeatures(random, allowed, fraction, required = []) {
  const chosen = [...random.pickSubset(allowed, fraction), ...required.filter((name) => allowed.includes(name))];
  const features = addPrerequisites(chosen);
  if (features.has("exceptions") && features.has("legacy-exceptions"))
    features.delete(random.pickItem(["exceptions", "legacy-exceptions"]));
  return features;
}

export class ModuleGenerator {
  imports = [];
  fields = [];
  functions = [];
  allocationDepth = 0;
  maxPageCount = 3;
  canonicalizesNans = false;
  failsInstantiation = false;
  /** Maps a struct and field index to the constant that almost always initializes the field, or false. */
  dominantFieldValues = new Map();
  #declared = new Set();
  #productions;
  #productionsByType = new Map();

  constructor(random, features, extraProductions = []) {
    this.random = random;
    this.features = features;
    /** The probability that a guard against a trap is omitted. */
    this.guardOmissionChance = random.pickItem([0, 0, 0, 0.005, 0.02, 0.1]);
    /** A multiplier for the size of functions. */
    this.scale = random.pickItem([0.5, 1, 1, 2]);
    /** Whether function references escape to the host, which prevents most function merging. */
    this.exposesFunctions = features.has("reference-types") && random.nextBoolean(0.4);
    this.types = new TypeRegistry(random, features);
    const { productions, conditions } = chooseProductions(random, features, extraProductions);
    this.#productions = productions;
    this.conditions = conditions;
  }

  getProductions(type) {
    if (!this.#productionsByType.has(type))
      this.#productionsByType.set(
        type,
        this.#productions.filter(({ canProduce }) => canProduce(type)),
      );
    return this.#productionsByType.get(type);
  }

  /** Allows `ref.func` of `func`, and returns its name. */
  declareFunction({ name }) {
    if (!this.#declared.has(name)) this.fields.push(makeField(`elem declare func ${name}`));
    this.#declared.add(name);
    return name;
  }

  /** Adds the fields that every module has. */
  addCommonFields() {
    declareFunctions(this);
    addMemories(this);
    addTables(this);
    addGlobals(this);
    addTags(this);
    addSubtypedImports(this);
    addFunctions(this);
    addTailCycle(this);
  }

  getAllFields() {
    return [...this.types.fields, ...makeHostImports(this), ...this.imports, ...this.fields];
  }
}

/**
 * Returns the module's fields, as trees. The options:
 *
 *   features           the features of which it uses a random subset
 *   requiredFeatures   the features that the subset must include
 *   productions        additional productions (productions.mjs)
 *   canonicalizesNans  whether every computed float is canonicalized before its bits are observable
 *   failureChance      the probability that instantiation traps after functions have escaped to an imported table
 */
export function generateModule(random, options = {}) {
  const {
    features = Object.keys(FEATURES),
    requiredFeatures,
    productions,
    canonicalizesNans,
    failureChance = 0.04,
  } = options;
  const fraction = random.pickItem([0.1, 0.3, 0.5, 0.8]);
  const module = new ModuleGenerator(random, chooseFeatures(random, features, fraction, requiredFeatures), productions);
  module.failsInstantiation = random.nextBoolean(failureChance);
  module.canonicalizesNans = canonicalizesNans;
  module.addCommonFields();
  return module.getAllFields();
}
