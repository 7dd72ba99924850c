// Generates dense functions whose `sourceLocal` holds the result of a call to an import or to a small function with one
// side effect.
import { makeNumber } from "../generator/constants.mjs";
import {
  cloneNode,
  formatClause,
  makeField,
  makeI32,
  makeIf,
  makeLocalGet,
  makeOp,
  makeSequence,
  makeVoidOp,
  OTHER,
} from "../generator/tree.mjs";
import { getValueTypes } from "./variables.mjs";

const makeFirstParamGet = () => makeOp("i32", "local.get 0");
const makeCounterGet = () => makeOp("i32", "global.get $counter");

/** Function bodies of type (i32, i32) -> i32. */
const CALLEES = {
  pure: () => [makeOp("i32", "i32.xor", makeFirstParamGet(), makeOp("i32", "local.get 1"))],
  traps: () => [makeOp("i32", "i32.div_s", makeFirstParamGet(), makeOp("i32", "local.get 1"))],
  reads: () => [makeOp("i32", "i32.add", makeFirstParamGet(), makeCounterGet())],
  writes: () => [makeCounterGet(), makeVoidOp("global.set $counter", makeFirstParamGet())],
  throws: () => [makeVoidOp("call $throw", makeFirstParamGet()), makeOp("i32", "local.get 1")],
};

/**
 * Wraps `value` in enough arithmetic that a function with several callers is rarely inlined, so its effect summary is
 * used.
 */
function addMixingSteps(random, value) {
  const addStep = (inner) =>
    makeOp("i32", `i32.${random.pickItem(["mul", "rotl", "xor"])}`, inner, makeI32(random.nextU32() | 1));
  return random.generateList(6, 6, () => addStep).reduce((inner, apply) => apply(inner), value);
}

function addCallees(module) {
  const { random, fields, features } = module;
  fields.push({ ...makeField("global $counter (mut i32)"), args: [makeI32(0)] });
  for (const [name, body] of Object.entries(CALLEES)) {
    const code = makeSequence("i32", body());
    fields.push(
      makeField(`func $${name} (param i32 i32) (result i32)`, [
        random.nextBoolean(0.6) ? addMixingSteps(random, code) : code,
      ]),
    );
  }
  if (features.has("multi-value")) {
    const wide = makeOp(
      "i64",
      "i64.extend_i32_s",
      makeOp("i32", "call $writes", makeFirstParamGet(), makeFirstParamGet()),
    );
    fields.push(
      makeField(`func $pair (param i32 i32)${formatClause("result", ["i32", "i64"])}`, [
        makeOp("i32", "local.get 1"),
        wide,
      ]),
    );
  }
  if (module.tags.length > 0) {
    const throwNode = makeVoidOp("throw $plain", addMixingSteps(random, makeFirstParamGet()));
    fields.push(
      makeField("tag $plain (param i32)"),
      makeField("func $raise (param i32)", [makeIf([], makeFirstParamGet(), [throwNode])]),
    );
  }
}

/** Returns a location whose `makeRead` calls `$pair` with `cloneArgs()` and keeps one of its two results. */
function createPairResultLocation(generator, cloneArgs) {
  const makeCall = () => makeOp(OTHER, "call $pair", ...cloneArgs());
  if (generator.random.nextBoolean(0.5))
    return { type: "i32", makeRead: () => makeSequence("i32", [makeCall(), makeOp(OTHER, "drop")]) };
  const local = generator.addLocal("i64");
  const makeSecondResult = () => [makeOp(OTHER, `local.set ${local.name}`), makeOp(OTHER, "drop"), makeLocalGet(local)];
  return { type: "i64", makeRead: () => makeSequence("i64", [makeCall(), ...makeSecondResult()]) };
}

export function prepareCalls(module) {
  const { random } = module;
  addCallees(module);
  return (generator) => {
    const operands = [generator.makeUnrelatedValue("i32"), generator.makeUnrelatedValue("i32")];
    const cloneArgs = () => operands.map(cloneNode);
    const createReadOnlyLocation = (node) => ({ type: node.type, makeRead: () => cloneNode(node) });
    const createCallLocation = () =>
      createReadOnlyLocation(makeOp("i32", `call $${random.pickItem(Object.keys(CALLEES))}`, ...cloneArgs()));
    const locations = [
      createCallLocation,
      createCallLocation,
      () =>
        generator.hasFeature("multi-value") ? createPairResultLocation(generator, cloneArgs) : createCallLocation(),
      () => createReadOnlyLocation(makeOp("i32", "call $nextValue")),
      () => createReadOnlyLocation(generator.makeUnrelatedValue(random.pickItem(getValueTypes(module)))),
      () =>
        createReadOnlyLocation(
          random.nextBoolean(0.8) ? makeLocalGet(random.pickItem(generator.params)) : makeNumber(random, "i64"),
        ),
      () => ({ type: "i32", makeRead: makeCounterGet, makeWrite: (value) => makeVoidOp("global.set $counter", value) }),
    ];
    return { pickLocation: () => random.pickItem(locations)() };
  };
}
