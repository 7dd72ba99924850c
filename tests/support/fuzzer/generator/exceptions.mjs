// Exception handling, in both encodings. A module uses only one of them, because V8 rejects a mixture.
import { createBlockProduction, generateWithLabel, makeArmWithParams, pickParams } from "./control.mjs";
import {
  getResultType,
  makeBlock,
  makeIf,
  makeLocalGet,
  makeOp,
  makeSequence,
  makeStructuredOp,
  makeVoidOp,
  OTHER,
  VOID,
} from "./tree.mjs";
import { makeRefType } from "./types.mjs";
import { isVoid } from "./variables.mjs";

const EXNREF = makeRefType("exn");

function makeThrow(generator) {
  const tag = generator.random.pickItem(generator.module.tags);
  const saved = generator.pickVariable((candidate) => candidate.type === EXNREF);
  if (saved && generator.random.nextBoolean(0.4)) {
    const rethrow = makeVoidOp("throw_ref", makeLocalGet(saved));
    return generator.shouldOmitTrapGuard()
      ? rethrow
      : makeIf([], makeOp("i32", "ref.is_null", makeLocalGet(saved)), [], [rethrow]);
  }
  if (generator.handlers.length > 0 && generator.random.nextBoolean(0.5)) {
    generator.recordScopeUse();
    return makeVoidOp(`rethrow ${generator.random.pickItem(generator.handlers)}`);
  }
  if (generator.random.nextBoolean(0.4)) return makeVoidOp("call $throw", generator.makeCondition());
  return makeIf([], generator.makeCondition(), [makeVoidOp(`throw ${tag.name}`, ...generator.makeValues(tag.params))]);
}

function makeTryBody(generator, params, results) {
  generator.tryDepth++;
  const body = generator.random.nextBoolean(0.4)
    ? makeArmWithParams(generator, params, results)
    : [
        ...generator.consumeValues(params),
        ...generator.makeStatements(0, 2),
        makeThrow(generator),
        ...generator.makeArm(results),
      ];
  generator.tryDepth--;
  return body;
}

function makeLegacyTry(generator, results) {
  const params = pickParams(generator);
  const args = generator.makeValues(params);
  const delegatesTo = generator.random.nextBoolean(0.25) && (generator.pickLabel()?.name ?? "0");
  return generateWithLabel(generator, results, (name) => {
    const arms = [{ body: makeTryBody(generator, params, results) }];
    if (delegatesTo)
      return makeStructuredOp(`try ${name}`, results, args, arms, { params, end: `delegate ${delegatesTo}` });
    const makeHandler = (keyword, payload) => ({
      keyword,
      body: generator.callWithPushedItem(generator.handlers, name, () =>
        makeArmWithParams(generator, payload, results),
      ),
    });
    for (const tag of generator.random.pickSubset(generator.module.tags, 0.5))
      arms.push(makeHandler(`catch ${tag.name}`, tag.params));
    if (generator.random.nextBoolean(0.7)) arms.push(makeHandler("catch_all", []));
    return makeStructuredOp(`try ${name}`, results, args, arms, { params });
  });
}

function pickClause(generator) {
  const tag = generator.random.nextBoolean(0.5) ? generator.random.pickItem(generator.module.tags) : undefined;
  const withReference = generator.random.nextBoolean(0.35);
  const payload = [...(tag?.params ?? []), ...(withReference ? [EXNREF] : [])];
  if (payload.length > 1 && !generator.hasFeature("multi-value")) return pickClause(generator);
  return { text: `${tag ? "catch" : "catch_all"}${withReference ? "_ref" : ""} ${tag?.name ?? ""}`, payload };
}

function makeTryTable(generator, results, clauses) {
  const params = pickParams(generator);
  const args = generator.makeValues(params);
  const text = clauses.map((clause) => ` (${clause.text} ${clause.label})`).join("");
  return generateWithLabel(generator, results, (name) =>
    makeStructuredOp(`try_table ${name}`, results, args, [{ body: makeTryBody(generator, params, results) }], {
      params,
      clauses: text,
    }),
  );
}

/** Generates a `try_table` with a block and a handler for each clause. */
function makeTryWithHandlers(generator, results) {
  const clauses = generator.random.generateList(1, 2, () => ({
    ...pickClause(generator),
    label: generator.createLabel(),
  }));
  return generateWithLabel(generator, results, (done) => {
    let body = [makeTryTable(generator, results, clauses)];
    for (const { label, payload } of clauses) {
      const guarded = makeBlock(label, payload, [...body, makeOp(OTHER, `br ${done}`)]);
      const rethrows = payload.at(-1) === EXNREF && generator.random.nextBoolean(0.4);
      body = [
        guarded,
        ...(rethrows
          ? [...generator.makeStatements(0, 2), makeOp(OTHER, "throw_ref")]
          : makeArmWithParams(generator, payload, results)),
      ];
    }
    return makeBlock(done, results, body);
  });
}

/** Generates a `try_table` whose clauses share their targets, including loops, with other branches. */
function makeTryToOuterLabels(generator, results) {
  const clauses = generator.random.generateList(0, 3, () => pickClause(generator));
  for (const clause of clauses)
    clause.label = generator.pickLabel((candidate) => `${candidate.types}` === `${clause.payload}`)?.name;
  return makeSequence(getResultType(results), [
    makeTryTable(
      generator,
      results,
      clauses.filter((clause) => clause.label),
    ),
  ]);
}

/** Wraps `statement` in a handler that discards every exception. */
export function wrapInCatchAll(generator, statement) {
  const name = generator.createLabel();
  if (generator.hasFeature("legacy-exceptions"))
    return makeStructuredOp("try", [], [], [{ body: [statement] }, { keyword: "catch_all", body: [] }]);
  if (!generator.hasFeature("exceptions")) return statement;
  return makeBlock(
    name,
    [],
    [makeStructuredOp("try_table", [], [], [{ body: [statement] }], { clauses: ` (catch_all ${name})` })],
  );
}

const makeUsuallyCaughtThrow = (generator) =>
  (generator.tryDepth > 0 || generator.handlers.length > 0 || generator.random.nextBoolean(0.2)) &&
  makeThrow(generator);

export const productions = [
  ...[
    { weight: 4, requiredFeature: "legacy-exceptions", makeNode: createBlockProduction(makeLegacyTry) },
    { weight: 3, requiredFeature: "exceptions", makeNode: createBlockProduction(makeTryWithHandlers) },
    { weight: 1.5, requiredFeature: "exceptions", makeNode: createBlockProduction(makeTryToOuterLabels) },
  ].flatMap((production) => [
    { ...production, hasEffects: true, canProduce: isVoid },
    { ...production, hasEffects: true, canProduce: (type) => type !== VOID, weight: production.weight / 5 },
  ]),
  { weight: 3, canProduce: isVoid, requiredFeature: "exceptions", hasEffects: true, makeNode: makeUsuallyCaughtThrow },
  {
    weight: 3,
    canProduce: isVoid,
    requiredFeature: "legacy-exceptions",
    hasEffects: true,
    makeNode: makeUsuallyCaughtThrow,
  },
];
