// A cycle of tail calls that is deeper than any engine's stack, so an added stack frame causes a stack overflow. The
// cycle ends with a tail call that may upcast its results.
import { BodyGenerator } from "./body.mjs";
import { defineFunction } from "./functions.mjs";
import { observeVariable } from "./observations.mjs";
import {
  makeField,
  makeI32,
  makeIf,
  makeLocalGet,
  makeOp,
  makeSequence,
  makeVoidOp,
  markNodeEssential,
  OTHER,
  VOID,
} from "./tree.mjs";
import { makeRefType } from "./types.mjs";

const DEPTH = 120_000;

/** Parameter 0 is the remaining depth, which no generated code may write. */
function createGenerator(module, name, signature) {
  return new BodyGenerator(module, { name, signature, unusedParams: [0] }, 0);
}

function makeTailCall(generator, callee, slot, remainingDepth) {
  const { name, signature } = callee;
  const args = [remainingDepth, ...signature.params.slice(1).map((type) => generator.makeLeaf(type))];
  const makers = [() => makeVoidOp(`return_call ${name}`, ...args)];
  if (slot !== undefined) {
    // The index depends on a parameter, so that the call stays indirect.
    const index = makeOp(
      "i32",
      "i32.add",
      makeI32(slot),
      makeOp("i32", "i32.shr_u", makeLocalGet(generator.params[0]), makeI32(30)),
    );
    makers.push(() =>
      makeVoidOp(`return_call_indirect $cycle (type ${signature.name})`, ...args, markNodeEssential(index)),
    );
  }
  if (generator.hasFeature("typed-references")) {
    const makeReference = () =>
      makeOp(makeRefType(signature.name), `ref.func ${generator.module.declareFunction(callee)}`);
    makers.push(() => makeVoidOp(`return_call_ref ${signature.name}`, ...args, makeReference()));
  }
  return generator.random.pickItem(makers)();
}

function defineEntry(module, callee) {
  const generator = new BodyGenerator(
    module,
    { name: "$deep", signature: { params: [], results: [] }, unusedParams: [] },
    0,
  );
  const { params, results } = callee.signature;
  const locals = results.map((type) => generator.addLocal(type));
  const call = makeOp(
    OTHER,
    `call ${callee.name}`,
    makeI32(DEPTH),
    ...params.slice(1).map((type) => generator.makeLeaf(type)),
  );
  const stores = locals.toReversed().map((local) => makeOp(OTHER, `local.set ${local.name}`));
  return defineFunction(generator, [
    makeSequence(VOID, [call, ...stores, ...locals.map((local) => observeVariable(generator, local))]),
  ]);
}

export function addTailCycle(module) {
  const { random, types, features, fields } = module;
  if (!features.has("tail-calls") || random.nextBoolean(0.6)) return;
  const declareMember = (name, results) => ({
    name,
    signature: types.addSignature(["i32", ...random.generateList(0, 3, () => types.pickType())], results),
  });
  const results = types.pickResults();
  const members = random.generateList(1, 3, (index) => declareMember(`$cycle${index}`, results));
  const pickSubtype = (type) => random.pickItem(types.pool.filter((candidate) => types.isSubtype(candidate, type)));
  const exit = declareMember("$cycleExit", results.map(pickSubtype));

  const hasTable = features.has("reference-types");
  if (hasTable) fields.push(makeField(`table $cycle funcref (elem ${members.map(({ name }) => name).join(" ")})`));
  if (hasTable && random.nextBoolean(0.4)) fields.push(makeField('export "cycle" (table $cycle)'));

  const exitBody = createGenerator(module, exit.name, exit.signature);
  const exitValues = exit.signature.results.map((type) => exitBody.makeLeaf(type));
  fields.push(defineFunction(exitBody, exitValues));
  for (const [index, { name, signature }] of members.entries()) {
    const generator = createGenerator(module, name, signature);
    const depth = makeLocalGet(generator.params[0]);
    const next = (index + 1) % members.length;
    const decrement = markNodeEssential(makeOp("i32", "i32.sub", depth, makeI32(1)));
    const code = [
      markNodeEssential(makeIf([], makeOp("i32", "i32.eqz", depth), [makeTailCall(generator, exit, undefined, depth)])),
      makeTailCall(generator, members[next], hasTable ? next : undefined, decrement),
    ];
    fields.push(defineFunction(generator, code));
  }
  fields.push(defineEntry(module, members[0]), makeField('export "deep" (func $deep)'));
}
