// A dense function: a read of one location, and two to six statements that use the value.
import { formatClause, makeField, makeOp, VOID } from "../generator/tree.mjs";
import { DenseBodyGenerator } from "./body.mjs";
import { logValue, makeDenseStatement } from "./statements.mjs";

const PARAMS = ["i32", "i32", "i64"];

function defineExport(name, generator, code) {
  const params = generator.params.map((param) => ` (param ${param.name} ${param.type})`).join("");
  const head = `func (export "${[name, ...PARAMS].join(" ")}")${params}${formatClause("result", generator.func.signature.results)}`;
  return makeField(head, [...generator.declarations, ...code]);
}

/** Defines an exported function that logs the values of `locationSet`, before later functions overwrite them. */
function defineObserver(module, name, locationSet) {
  const generator = new DenseBodyGenerator(module, PARAMS, ["i32"]);
  const code = (locationSet.makeObservations?.(generator) ?? []).map((node) =>
    node.type === VOID ? node : logValue(generator, node),
  );
  return defineExport(`${name}.review`, generator, [...code, makeOp("i32", "global.get $counter")]);
}

/**
 * Returns the dense function `name` and its observer function, both exported. kinds.mjs documents `createLocationSet`.
 */
export function generateDenseFunctions(module, name, createLocationSet) {
  const { random, features } = module;
  const results = random.generateList(0, features.has("multi-value") ? 2 : 1, () => random.pickItem(["i32", "i64"]));
  const generator = new DenseBodyGenerator(module, PARAMS, results);
  const locationSet = createLocationSet(generator);
  locationSet.sourceLocation = locationSet.pickLocation();
  const code = [
    ...(locationSet.setUp ?? []),
    generator.setSourceValue(locationSet.sourceLocation),
    ...random.generateList(2, 6, () => makeDenseStatement(generator, locationSet)),
  ];
  return [
    defineExport(name, generator, [...code, ...results.map((type) => generator.pickConvertedValue(type))]),
    defineObserver(module, name, locationSet),
  ];
}
