// A module's functions. All are declared first, so that any can be called, and then their bodies are generated.
import { BodyGenerator } from "./body.mjs";
import { makeCallTo, makeFinalCall } from "./calls.mjs";
import { makeNumber } from "./constants.mjs";
import { makeFuelCheck } from "./control.mjs";
import { wrapInCatchAll } from "./exceptions.mjs";
import { observeValue, observeVariable } from "./observations.mjs";
import {
  cloneNode,
  formatClause,
  getDescendants,
  makeField,
  makeI32,
  makeLocalGet,
  makeLocalSet,
  makeOp,
  makeSequence,
  makeVoidOp,
  markNodeEssential,
  OTHER,
  VOID,
} from "./tree.mjs";
import { isInteger, isRef, makeRefType, NUMBERS } from "./types.mjs";

const FUEL = 30;

function pickSignature({ random, types }) {
  const earlier = random.nextBoolean(0.4) && random.pickItem(types.signatures);
  if (!earlier)
    return types.addSignature(
      random.generateList(0, 4, () => types.pickType()),
      types.pickResults(),
    );
  if (random.nextBoolean(0.8)) return earlier;
  return types.addSignature(earlier.params, earlier.results, earlier.isOpen ? earlier : undefined);
}

export function declareFunctions(module) {
  const { random, types, features } = module;
  for (let index = 0, count = random.nextIntegerBetween(1, 8); index < count; index++) {
    const name = `$f${index}`;
    const original = random.nextBoolean(0.25) && random.pickItem(module.functions);
    if (original) {
      module.functions.push({ ...original, name, original });
      continue;
    }
    const signature = pickSignature(module);
    const isAddressable = index === 0 || random.nextBoolean(0.25);
    const isLeaf = random.nextBoolean(0.25);
    const consumesFuel = !isLeaf && (isAddressable || random.nextBoolean(0.3));
    module.functions.push({
      name,
      signature,
      isAddressable,
      isLeaf,
      consumesFuel,
      isPure: !consumesFuel && random.nextBoolean(0.3),
      unusedParams: random.pickSubset([...signature.params.keys()], 0.2),
      dominantArguments: signature.params.map(
        (type) => !isRef(type) && random.nextBoolean(0.25) && makeNumber(random, type),
      ),
    });
    if (isAddressable && features.has("typed-references") && random.nextBoolean(0.6))
      types.pool.push(makeRefType(signature.name, random.nextBoolean(0.5)));
  }
}

export function defineFunction(generator, code) {
  const { name, signature } = generator.func;
  const params = generator.params.map((param) => ` (param ${param.name} ${param.type})`).join("");
  const type = signature.name ? ` (type ${signature.name})` : "";
  return makeField(`func ${name}${type}${params}${formatClause("result", signature.results)}`, [
    ...generator.declarations,
    ...code,
  ]);
}

/**
 * Generates a value of `type` that depends on several variables, so that the code which computes those variables is
 * live.
 */
function makeChecksum(generator, type) {
  const parts = isInteger(type)
    ? generator.random.pickSubset(
        generator.variables.filter((candidate) => candidate.type === type),
        0.6,
      )
    : [];
  return parts.reduce(
    (sum, part) => makeOp(type, `${type}.${generator.random.pickItem(["add", "xor"])}`, sum, makeLocalGet(part)),
    generator.makeValue(type),
  );
}

function generateFunction(module, func) {
  const { random } = module;
  const { results } = func.signature;
  const budget = random.pickItem([3, 10, 25, 50, 100]) * module.scale;
  const generator = new BodyGenerator(module, func, budget);
  const code = func.consumesFuel
    ? [makeFuelCheck(markNodeEssential(makeVoidOp("return", ...results.map((type) => generator.makeLeaf(type)))))]
    : [];
  for (const variable of random.pickSubset(generator.variables.slice(generator.params.length), 0.5))
    code.push(makeLocalSet(variable, generator.makeValue(variable.type)));
  while (generator.budget > 0) code.push(generator.makeStatement());
  if (!func.isPure)
    code.push(...random.pickSubset(generator.variables, 0.35).map((variable) => observeVariable(generator, variable)));
  generator.budget = 5;
  const call =
    random.nextBoolean(0.25) &&
    makeFinalCall(generator, generator.hasFeature("tail-calls") && random.nextBoolean(0.7) ? "return_" : "");
  code.push(...(call ? [call] : results.map((type) => makeChecksum(generator, type))));
  func.cost = generator.cost;
  return defineFunction(generator, code);
}

/** Clones `func.original`, with a few constants or callees changed. */
function cloneFunction(module, func) {
  const { random } = module;
  const copy = cloneNode(func.original.definition);
  copy.text = copy.text.replace(func.original.name, () => func.name);
  const nodes = getDescendants(copy);
  for (const node of random.generateList(0, 2, () =>
    random.pickItem(nodes.filter((candidate) => candidate.isReplaceable)),
  ))
    if (node) node.text = makeNumber(random, node.type).text;
  for (const duplicate of module.functions.filter(
    (candidate) => candidate.original && (candidate.definition || candidate.consumesFuel),
  ))
    for (const node of nodes)
      if (node.text === `call ${duplicate.original.name}` && random.nextBoolean(0.5))
        node.text = `call ${duplicate.name}`;
  func.cost = func.original.cost;
  return copy;
}

function createEntryGenerator(module, name, params) {
  return new BodyGenerator(module, { name, signature: { params, results: [] }, unusedParams: [] }, 8 * module.scale);
}

/** Defines a function that calls `callees` and logs their results. */
function defineDriver(module, name, params, callees) {
  const generator = createEntryGenerator(module, name, params);
  const code = callees.map((callee) => {
    generator.budget += 3;
    const locals = callee.signature.results.map((type) => generator.addLocal(type));
    const call = makeCallTo(generator, callee);
    const saves = locals.toReversed().map((local) => makeOp(OTHER, `local.set ${local.name}`));
    const logs = module.random.pickSubset(locals, 0.8).map((local) => observeVariable(generator, local));
    const step = makeSequence(VOID, [call, ...saves, ...logs]);
    return module.random.nextBoolean(0.5) ? wrapInCatchAll(generator, step) : step;
  });
  return defineFunction(generator, code);
}

/** Defines a function that logs most of the state that is not exported. */
function defineStateDump(module) {
  const generator = createEntryGenerator(module, "$dump", []);
  const globals = module.random
    .pickSubset(module.globals, 0.75)
    .map(({ name, type }) => observeValue(generator, type, makeOp(type, `global.get ${name}`)));
  const words = module.memories
    .filter((memory) => !memory.isVisible)
    .flatMap(({ name, is64 }) =>
      Array.from({ length: 14 }, (_, index) =>
        makeOp("i64", `i64.load ${name}`, makeOp(OTHER, `${is64 ? "i64" : "i32"}.const ${index * 8}`)),
      ),
    );
  return defineFunction(generator, [...globals, ...words.map((word) => observeValue(generator, "i64", word))]);
}

function defineCanonicalizers(features) {
  const formatScalar = (type) =>
    `func $canonical_${type} (param ${type}) (result ${type})
    (select (local.get 0) (${type}.const nan) (${type}.eq (local.get 0) (local.get 0)))`;
  const formatVector = (shape, lanes) =>
    `func $canonical_${shape} (param v128) (result v128)
    (v128.bitselect (local.get 0) (v128.const ${shape}${" nan".repeat(lanes)}) (${shape}.eq (local.get 0) (local.get 0)))`;
  const texts = features.has("floats") ? [formatScalar("f32"), formatScalar("f64")] : [];
  if (features.has("simd")) texts.push(formatVector("f32x4", 4), formatVector("f64x2", 2));
  return texts.map((text) => makeField(text));
}

export function addFunctions(module) {
  const { random, fields, functions } = module;
  // An export's name lists its parameter types, from which the host generates arguments.
  const addExport = (name, params) =>
    fields.push(makeField(`export "${[name.slice(1), ...params].join(" ")}" (func ${name})`));
  const isHostType = (type) => NUMBERS.includes(type) || type === makeRefType("extern");
  const getHostTypeName = (type) => (isRef(type) ? "externref" : type);

  for (const func of functions) {
    func.definition = func.original ? cloneFunction(module, func) : generateFunction(module, func);
    fields.push(func.definition);
    const { params, results } = func.signature;
    const canExport =
      params.every(isHostType) && results.every((type) => type !== "v128" && type !== makeRefType("exn"));
    if (canExport && random.nextBoolean(0.35)) addExport(func.name, params.map(getHostTypeName));
  }
  for (let index = 0, count = random.nextIntegerBetween(1, 2); index < count; index++) {
    const params = ["i32", ...random.generateList(0, 3, () => random.pickItem(module.types.pool.filter(isHostType)))];
    const callees = [functions.at(-1), ...random.pickSubset(functions, 0.6)];
    fields.push(defineDriver(module, `$main${index}`, params, callees));
    addExport(`$main${index}`, params.map(getHostTypeName));
  }
  if (random.nextBoolean(0.15))
    fields.push(defineDriver(module, "$start", [], [random.pickItem(functions)]), makeField("start $start"));
  fields.push(
    defineStateDump(module),
    makeField('export "dump" (func $dump)'),
    ...defineCanonicalizers(module.features),
  );
  fields.push({ ...makeField("global $fuel (mut i32)"), args: [makeI32(FUEL)] });
  fields.push(makeField('func (export "refuel")', [makeVoidOp("global.set $fuel", makeI32(FUEL))]));
}
