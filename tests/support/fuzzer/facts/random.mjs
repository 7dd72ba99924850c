// Generates random facts that cover the whole format. Most are false for any module.
import { Random } from "../../random.mjs";

const splitWords = (text) => text.split(" ");
const WIDTHS = splitWords("i8 i16 i32 i32 i32 i64");
const HEAPS = splitWords("any eq struct array i31 func extern exn cont string none nofunc noextern noexn nocont");
const CLASSES = splitWords("+0 -0 +normal -normal +subnormal -subnormal +infinity -infinity nan");
const USES = splitWords("computation control address callArgument stored returned identity");
const ESCAPES = splitWords("return call global memory table heap throw host");
const MAY = splitWords(
  "trap throw diverge callUnknown callHost reenter suspend allocate observeIdentity beNondeterministic readGlobals " +
    "writeGlobals readMemory writeMemory growMemory readTables writeTables growTables readHeap writeHeap synchronize " +
    "waitOrNotify changeLocalState",
);
const SETS = splitWords(
  "globalsRead globalsWritten memoriesRead memoriesWritten tablesRead tablesWritten typesRead typesWritten callees",
);
const ORIGIN = splitWords("module declaration body expression sourceOffset specialization");

/** Converts a 64-bit `number` to the representation that `readFacts` returns. */
export const toFactsInteger = (number) => (Number.isSafeInteger(Number(number)) ? Number(number) : String(number));

/**
 * Generates facts in the form that `readFacts` returns. If `sites` lists the `{ function, offset }` of a module's
 * instructions, all indices are valid for that module, so that the section is not rejected.
 */
export function generateFacts(seed, sites) {
  const random = new Random(seed);
  const createPicker = (text) => () => random.pickItem(splitWords(text));
  const makeFlag = () => random.nextBoolean(0.5);
  const makeList = (makeEntry, maxLength = 2) => random.generateList(0, maxLength, makeEntry);
  const makeListUnlessSites = (makeEntry) => (sites ? [] : makeList(makeEntry));
  /** Returns an object that has each member of `makers` with probability `chance`. */
  const makeOptionalMembers = (makers, chance = 0.5) =>
    Object.fromEntries(
      random.pickSubset(Object.entries(makers), chance).map(([name, makeEntry]) => [name, makeEntry()]),
    );
  const makeVariant = (makers) => {
    const [kind, makeEntry] = random.pickItem(Object.entries(makers));
    return { kind, ...makeEntry() };
  };
  const makeEmptyObject = () => ({});

  const makeU32 = () => (sites ? 0 : random.nextU32() >>> random.nextIntegerBelow(32));
  const makeU64 = () => toFactsInteger(random.nextU64() >> BigInt(random.pickItem([0, 11, 32, 56, 60, 63])));
  const makeS64 = () =>
    toFactsInteger(BigInt.asIntN(64, random.nextU64()) >> BigInt(random.pickItem([0, 10, 32, 56, 62])));
  const makeMask = (names, chance = 0.3) => [
    ...random.pickSubset(names, chance),
    ...(random.nextBoolean(0.05) ? [31] : []),
  ];
  const makeSite = () => (sites ? random.pickItem(sites) : { function: makeU32(), offset: makeU32() });
  const makeFunctionIndex = () => makeSite().function;
  const makeValueSite = (at = makeSite()) => ({ ...at, result: makeU32() });
  const makeHeapType = () => (makeFlag() ? makeU32() : random.pickItem(HEAPS));
  const makeV128 = () => ({ low: makeU64(), high: makeU64() });
  const pickHeat = createPicker("cold normal hot");
  const pickInlineHint = createPicker("default never prefer always");
  const makeOrigin = () => makeOptionalMembers(Object.fromEntries(ORIGIN.map((name) => [name, makeU64])));
  const makeProfile = () => makeOptionalMembers({ count: makeU64, heat: pickHeat });
  const makeEscapes = () => makeMask(ESCAPES);

  const makeConstant = () =>
    makeVariant({
      integer: () => ({ width: random.pickItem(WIDTHS), bits: makeU64() }),
      f32: () => ({ bits: random.nextU32() }),
      f64: () => ({ bits: makeU64() }),
      v128: () => ({ bits: makeV128() }),
      null: () => ({ heap: makeHeapType() }),
      func: () => ({ index: makeFunctionIndex() }),
      ...(!sites && { immutableGlobal: () => ({ index: makeU32() }) }),
    });
  const makeIntegerFact = () => ({
    width: random.pickItem(WIDTHS),
    nonzero: makeFlag(),
    ...makeOptionalMembers(
      {
        unsigned: () => ({ min: random.nextIntegerBelow(3), max: makeU64() }),
        signed: () => ({ min: makeS64(), max: makeS64() }),
        bits: () => ({ knownZero: makeU64(), knownOne: makeU64() }),
      },
      0.4,
    ),
  });
  const makeReferenceFact = () =>
    makeOptionalMembers({
      nullness: createPicker("alwaysNull nonNull"),
      type: () =>
        makeVariant({
          exactly: () => ({ heap: makeHeapType() }),
          subtypeOf: () => ({ heap: makeHeapType() }),
          oneOf: () => ({ heaps: makeList(makeHeapType) }),
        }),
      targets: () => makeList(makeFunctionIndex),
    });
  const makeVectorFact = () =>
    makeOptionalMembers({
      bits: () => ({ knownZero: makeV128(), knownOne: makeV128() }),
      splat: makeConstant,
      shape: createPicker("i8x16 i16x8 i32x4 i64x2 f32x4 f64x2"),
    });
  const makeFloatFact = () => ({ type: createPicker("f32 f64")(), classes: makeMask(CLASSES) });
  const makeValueFact = () =>
    makeFlag()
      ? { integer: makeIntegerFact() }
      : makeOptionalMembers(
          {
            oneOf: () => makeList(makeConstant),
            integer: makeIntegerFact,
            float: makeFloatFact,
            vector: makeVectorFact,
            reference: makeReferenceFact,
          },
          0.25,
        );

  const makeAlias = () =>
    makeVariant({
      parameter: () => ({ index: makeU32() }),
      global: () => ({ index: makeU32() }),
      site: () => ({ site: makeValueSite() }),
    });
  const makeProvenance = () =>
    makeVariant({ fresh: makeEmptyObject, aliasOf: () => ({ aliases: makeList(makeAlias) }) });
  const makeFunctionFacts = () => ({
    index: makeFunctionIndex(),
    parameters: makeListUnlessSites(() => ({
      index: makeU32(),
      ...makeOptionalMembers({ value: makeValueFact, uses: () => makeMask(USES), escapes: makeEscapes }),
    })),
    results: makeListUnlessSites(() => ({
      index: makeU32(),
      ...makeOptionalMembers({ value: makeValueFact, provenance: makeProvenance }),
    })),
    ...makeOptionalMembers({
      effects: () => ({
        may: makeMask(MAY, 0.05),
        ...makeOptionalMembers(Object.fromEntries(SETS.map((name) => [name, () => makeListUnlessSites(makeU32)]))),
      }),
      boundary: () => ({ allCallsKnown: makeFlag(), addressTaken: makeFlag(), hostCallable: makeFlag() }),
      profile: makeProfile,
      inline: pickInlineHint,
    }),
  });
  const makeIndexedFacts = () => makeList(() => ({ index: makeU32(), value: makeValueFact() }));
  const makeWrites = () =>
    makeVariant({
      none: makeEmptyObject,
      atInitialization: makeEmptyObject,
      only: () => ({ sites: makeList(makeSite) }),
    });
  const makeElement = () => ({
    view: { kind: createPicker("exactly withSubtypes")(), type: makeU32() },
    ...makeOptionalMembers({ value: makeValueFact, writes: makeWrites }),
  });
  const makeUsage = () => ({ neverRead: makeFlag(), neverWrittenAfterInit: makeFlag() });
  const makeMutation = () => ({
    kind: createPicker("never atInitialization atRuntime")(),
    ...makeOptionalMembers({ sites: () => makeList(makeSite) }),
  });

  const makeOperand = (pickSite) =>
    random.pickItem([
      () => ({ kind: "value", of: "site", site: makeValueSite(pickSite()) }),
      () => ({ kind: "constant", constant: makeConstant() }),
      ...makeListUnlessSites(() => () => ({
        kind: "value",
        of: createPicker("parameter result")(),
        function: makeU32(),
        index: makeU32(),
      })),
      ...makeListUnlessSites(() => () => ({ kind: "value", of: "global", index: makeU32() })),
    ])();
  const makeBodyFacts = () => {
    const index = makeFunctionIndex();
    const pickSite = () =>
      sites ? random.pickItem(sites.filter((candidate) => candidate.function === index)) : makeSite();
    const makeSiteFacts = (makeEntry) =>
      makeList(
        () => ({ site: pickSite(), ...makeEntry(), ...makeOptionalMembers({ origin: makeOrigin }) }),
        sites ? 30 : 2,
      );
    return {
      function: index,
      expressions: makeSiteFacts(() => ({ site: makeValueSite(pickSite()), value: makeValueFact() })),
      relations: makeList(
        () => ({
          at: pickSite(),
          left: makeOperand(pickSite),
          kind: createPicker("eq ne lt_s le_s lt_u le_u sameRef distinctRefs")(),
          right: makeOperand(pickSite),
        }),
        10,
      ),
      calls: makeSiteFacts(() =>
        makeOptionalMembers({ target: makeFunctionIndex, profile: makeProfile, inline: pickInlineHint }),
      ),
      branches: makeSiteFacts(() =>
        makeOptionalMembers({ profile: () => ({ taken: makeU64(), notTaken: makeU64() }), heat: pickHeat }),
      ),
      loops: makeSiteFacts(() =>
        makeOptionalMembers({
          profile: () => makeOptionalMembers({ backEdges: makeU64, trips: makeU64 }),
          heat: pickHeat,
        }),
      ),
      allocations: makeSiteFacts(() => ({
        site: makeValueSite(pickSite()),
        kind: createPicker("struct array closure box other")(),
        type: makeU32(),
        identityUnobserved: makeFlag(),
        threadConfined: makeFlag(),
        fields: makeListUnlessSites(() => ({
          index: makeU32(),
          noLaterWrites: makeFlag(),
          ...makeOptionalMembers({ value: makeValueFact }),
        })),
        ...makeOptionalMembers({ escapes: makeEscapes, length: makeIntegerFact }),
      })),
      accesses: makeSiteFacts(() => ({ inBounds: makeFlag(), ...makeOptionalMembers({ alignLog2: makeU32 }) })),
      arithmetic: makeSiteFacts(() => ({
        noSignedWrap: makeFlag(),
        noUnsignedWrap: makeFlag(),
        exactDivision: random.nextBoolean(0.2),
      })),
    };
  };
  const makeTarget = () => makeVariant({ function: () => ({ function: makeFunctionIndex() }), site: makeSite });
  const makeHint = () =>
    makeVariant({
      heat: () => ({ target: makeTarget(), heat: pickHeat() }),
      inline: () => ({ target: makeTarget(), inline: pickInlineHint() }),
      goal: () => ({ target: makeTarget(), goal: createPicker("speed balanced size")() }),
      branch: () => ({ site: makeSite(), probability: makeU32() }),
      trips: () => ({ site: makeSite(), trips: makeU64() }),
      likelyCallee: () => ({ site: makeSite(), function: makeFunctionIndex(), confidence: makeU32() }),
      likelyType: () => ({ site: makeValueSite(), heap: makeHeapType(), confidence: makeU32() }),
    });

  return {
    ...makeOptionalMembers({
      fingerprint: () => makeList(() => random.nextIntegerBelow(256), 8),
      producer: () => ({ name: 'a "compiler" ✓', version: "1", ...makeOptionalMembers({ build: () => "" }) }),
      world: () => ({
        kind: createPicker("open closedModule closedProgram")(),
        hostCallsExports: makeFlag(),
        hostMutatesExports: makeFlag(),
      }),
    }),
    functions: makeList(makeFunctionFacts, 6),
    signatures: makeListUnlessSites(() => ({
      type: makeU32(),
      parameters: makeIndexedFacts(),
      results: makeIndexedFacts(),
      allCallsKnown: makeFlag(),
    })),
    types: makeListUnlessSites(() => ({
      index: makeU32(),
      fields: makeList(() => ({ ...makeElement(), index: makeU32(), ...makeOptionalMembers({ usage: makeUsage }) })),
      ...makeOptionalMembers({
        population: () => makeVariant({ empty: makeEmptyObject, oneOf: () => ({ heaps: makeList(makeHeapType) }) }),
        element: makeElement,
      }),
    })),
    globals: makeListUnlessSites(() => ({
      index: makeU32(),
      ...makeOptionalMembers({ initial: makeValueFact, steady: makeValueFact, mutation: makeMutation }),
    })),
    tables: makeListUnlessSites(() => ({
      index: makeU32(),
      entries: makeList(() => ({ slot: makeU64(), reference: makeReferenceFact() })),
      complete: makeFlag(),
      ...makeOptionalMembers({ mutation: makeMutation, mayGrow: makeFlag, default: makeReferenceFact }),
    })),
    bodies: makeList(makeBodyFacts, sites ? 5 : 2),
    hints: makeList(makeHint, 20),
  };
}
