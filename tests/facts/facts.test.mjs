// Tests the optimizations that facts enable only if they are trusted.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { optimize } from "../../npm/dist/index.js";
import { assertEqual, assertTraps, countMatches, instantiateWithHost, LEVELS, MEMORY } from "../support/harness.mjs";
import { assembleWithFacts, createRangeFact, createSetFact, NON_NULL, testFactOptimization } from "./support.mjs";

const BELOW_100 = '(func (export "f") (param i32) (result i32) (i32.lt_u (local.get 0) (i32.const 100)))';
const TARGETS = `(type $t (func (param i32) (result i32)))
  (func $double (export "double") (type $t) (i32.shl (local.get 0) (i32.const 1)))
  (func $negate (export "negate") (type $t) (i32.sub (i32.const 0) (local.get 0)))`;
const SHAPES = `(type $shape (sub (struct (field (mut i32)))))
  (type $circle (sub $shape (struct (field (mut i32)) (field f32))))
  (type $square (sub $shape (struct (field (mut i32)) (field (mut i8)))))
  (func (export "circle") (result (ref $shape)) (struct.new $circle (i32.const 7) (f32.const 1)))
  (func (export "square") (result (ref $shape)) (struct.new $square (i32.const 8) (i32.const -3)))`;
const createParameterOperand = (index) => ({ kind: "value", of: "parameter", function: 0, index });

describe("integers", () => {
  const OPS = ["eq", "ne", "lt_s", "lt_u", "gt_s", "gt_u", "le_s", "le_u", "ge_s", "ge_u"];
  for (const width of ["i32", "i64"]) {
    const descriptions = {
      "an unsigned range": { integer: { width, unsigned: { min: 1, max: 9 } } },
      "a signed range": { integer: { width, signed: { min: 1, max: 9 } } },
      "known bits": { integer: { width, bits: { knownZero: `${2n ** BigInt(width.slice(1)) - 16n}`, knownOne: 1 } } },
      "a set": { oneOf: [1, 5, 9].map((bits) => ({ kind: "integer", width, bits })) },
    };
    for (const [name, value] of Object.entries(descriptions)) {
      testFactOptimization(`every ${width} comparison is folded from ${name}`, {
        fields: `(func (export "f") (param ${width}) (result ${"i32 ".repeat(OPS.length + 1)})
          (local.set 0 (local.get 0))
          ${OPS.map((op) => `(${width}.${op} (local.get 0) (${width}.const 100))`).join("")} (${width}.eqz (local.get 0)))`,
        createFacts: (findSite) => ({ expressions: [[findSite("local.get"), value]] }),
        callExports: ({ f }) => [1, 5, 9].map((x) => f(width === "i64" ? BigInt(x) : x)),
        eliminated: `${width}\\.(eq|ne|lt|gt|le|ge)`,
        levels: ["O0", "Oz"],
      });
    }
  }

  testFactOptimization("a set folds a comparison that a range cannot", {
    fields: '(func (export "f") (param i32) (result i32) (i32.eq (i32.add (local.get 0) (i32.const 1)) (i32.const 4)))',
    createFacts: (findSite) => ({ expressions: [[findSite("local.get"), createSetFact(1, 2, 7)]] }),
    callExports: ({ f }) => [1, 2, 7].map(f),
    eliminated: "i32.eq",
  });

  testFactOptimization("a fact about a tee reaches the reads of its local", {
    fields: `(func (export "f") (param i32) (result i32)
      (drop (local.tee 0 (local.get 0))) (i32.eq (local.get 0) (i32.const 4)))`,
    createFacts: (findSite) => ({ expressions: [[findSite("local.tee"), createSetFact(1, 5, 6)]] }),
    callExports: ({ f }) => [1, 5, 6].map(f),
    eliminated: "i32.eq",
  });

  testFactOptimization("a range that spans zero can still exclude it", {
    fields: '(func (export "f") (param i32) (result i32) (i32.eqz (local.get 0)))',
    createFacts: (findSite) => ({
      expressions: [[findSite("local.get"), { integer: { width: "i32", signed: { min: -5, max: 5 }, nonzero: true } }]],
    }),
    callExports: ({ f }) => [-5, 5].map(f),
    eliminated: "eqz",
  });

  testFactOptimization("a fact propagates through blocks, and enables the rewrite rules", {
    fields: `(func (export "f") (param i32 i32) (result i32)
      (i32.and (if (result i32) (local.get 1) (then (local.get 0)) (else (i32.const 3))) (i32.const 255)))`,
    createFacts: (findSite) => ({ expressions: [[findSite("local.get", 1), createRangeFact(0, 9)]] }),
    callExports: ({ f }) => [f(9, 1), f(1000, 0)],
    eliminated: "i32.and",
  });

  testFactOptimization("a fact propagates through inlining", {
    fields: `(func $below (param i32) (result i32) (i32.lt_u (local.get 0) (i32.const 100)))
      (func (export "f") (param i32) (result i32) (call $below (local.get 0)))`,
    createFacts: (findSite) => ({ expressions: [[findSite("local.get", 1), createRangeFact(0, 9)]] }),
    callExports: ({ f }) => f(4),
    eliminated: "lt_u",
    levels: ["O2", "Os", "Oz"],
  });

  testFactOptimization("a site may be a block, or one of several results", {
    fields: `(func (export "f") (param i32 i32) (result i32)
      (block (result i32 i32) (local.get 0) (local.get 1)) (drop) (i32.lt_u (i32.const 100)))`,
    createFacts: (findSite) => ({ expressions: [[findSite("block"), createRangeFact(0, 9)]] }),
    callExports: ({ f }) => f(4, 1000),
    eliminated: "lt_u",
  });

  test("a fact holds only where its site dominates", async () => {
    const input = await assembleWithFacts(
      `(import "host" "log" (func $log (param i32)))
      (func (export "f") (param i32 i32) (result i32)
        (if (local.get 1) (then (call $log (i32.lt_u (local.get 0) (i32.const 100)))))
        (i32.lt_u (local.get 0) (i32.const 100)))`,
      (findSite) => ({ expressions: [[findSite("local.get", 1), createRangeFact(0, 9)]] }),
    );
    for (const level of LEVELS) {
      const { bytes } = await optimize(input, { level, facts: "trust" });
      const { f } = instantiateWithHost(bytes, { log() {} });
      assertEqual([f(5, 1), f(500, 0), await countMatches(bytes, "lt_u")], [1, 0, 1]);
    }
  });

  test("identical functions with different facts each keep their own facts", async () => {
    const input = await assembleWithFacts(BELOW_100 + BELOW_100.replace('"f"', '"g"'), (findSite) => ({
      expressions: [[findSite("local.get"), createRangeFact(0, 9)]],
    }));
    assertEqual(instantiateWithHost((await optimize(input, { facts: "trust" })).bytes).g(500), 0);
  });
});

describe("references", () => {
  const callees = {
    "the call's target": (findSite, call) => ({ calls: [{ site: findSite(call), target: 1 }] }),
    "one constant": (findSite) => ({ expressions: [[findSite("call "), { oneOf: [{ kind: "func", index: 1 }] }]] }),
    "one target that is not null": (findSite) => ({
      expressions: [[findSite("call "), { reference: { nullness: "nonNull", targets: [1] } }]],
    }),
  };
  const formatCaller = (call) => `(import "host" "pick" (func $pick (result (ref null $t)))) ${TARGETS}
    (func (export "f") (param i32) (result i32) (${call} $t (local.get 0) (call $pick)))`;
  const runWithTarget = (bytes, name) => {
    const picks = [];
    const exports = instantiateWithHost(bytes, { pick: () => picks.push(name) && (exports[name] ?? null) });
    return [exports.f(21), picks.length];
  };
  for (const call of ["call_ref", "return_call_ref"]) {
    for (const [name, createCalleeFacts] of Object.entries(callees)) {
      test(`${call} becomes direct by ${name}, and its operand still runs`, async () => {
        const input = await assembleWithFacts(formatCaller(call), (findSite) => createCalleeFacts(findSite, call));
        for (const level of ["O0", "Os"]) {
          const { bytes, report } = await optimize(input, { level, facts: "trust" });
          assertEqual([runWithTarget(bytes, "double"), await countMatches(bytes, "call_ref")], [[42, 1], 0]);
          assertEqual(report.facts.applied["fact-direct-call"], 1);
        }
      });
    }
  }

  test("a target alone does not imply that a reference is non-null", async () => {
    const createFacts = (findSite) => ({ expressions: [[findSite("call "), { reference: { targets: [1] } }]] });
    const { bytes } = await optimize(await assembleWithFacts(formatCaller("call_ref"), createFacts), {
      facts: "trust",
    });
    assertTraps(() => runWithTarget(bytes, "nothing"));
  });

  test("contradictory facts yield no target", async () => {
    const createFacts = (findSite) => ({
      ...callees["one constant"](findSite),
      calls: [{ site: findSite("call_ref"), target: 2 }],
    });
    const { bytes, report } = await optimize(await assembleWithFacts(formatCaller("call_ref"), createFacts), {
      facts: "trust",
    });
    assertEqual([await countMatches(bytes, "call_ref"), report.facts.rejected], [1, { contradiction: 2 }]);
  });

  testFactOptimization("an entry of a table that never changes is called directly", {
    fields: `${TARGETS} (table (export "table") funcref (elem $double $negate))
      (func (export "f") (param i32) (result i32) (call_indirect (type $t) (local.get 0) (i32.const 1)))`,
    createFacts: () => ({
      tables: [
        {
          index: 0,
          mutation: { kind: "never" },
          entries: [{ slot: 1, reference: { nullness: "nonNull", targets: [1] } }],
        },
      ],
    }),
    callExports: ({ f }) => f(3),
    eliminated: "call_indirect",
  });

  testFactOptimization("ref.is_null is folded", {
    fields:
      '(func (export "f") (param externref externref) (result i32 i32) (ref.is_null (local.get 0)) (ref.is_null (local.get 1)))',
    createFacts: (findSite) => ({
      expressions: [
        [findSite("local.get"), NON_NULL],
        [findSite("local.get", 1), { reference: { nullness: "alwaysNull" } }],
      ],
    }),
    callExports: ({ f }) => f("a", null),
    eliminated: "is_null",
  });

  testFactOptimization("a heap type folds tests, and removes a cast that no use needs", {
    fields: `${SHAPES} (func (export "f") (param (ref null $shape)) (result i32 i32 i32)
      (ref.test (ref $circle) (local.get 0)) (ref.test (ref $square) (local.get 0))
      (struct.get $shape 0 (ref.cast (ref null $circle) (local.get 0))))`,
    createFacts: () => ({
      functions: [
        {
          index: 2,
          parameters: [{ index: 0, value: { reference: { nullness: "nonNull", type: { kind: "exactly", heap: 1 } } } }],
        },
      ],
    }),
    callExports: ({ f, circle }) => f(circle()),
    eliminated: "ref\\.(test|cast)",
    levels: ["O0", "O2", "Oz"],
  });

  testFactOptimization("a type's population folds a test", {
    fields: `${SHAPES} (func (export "f") (param (ref $shape)) (result i32) (ref.test (ref $square) (local.get 0)))`,
    createFacts: () => ({ types: [{ index: 0, population: { kind: "oneOf", heaps: [1] } }] }),
    callExports: ({ f, circle }) => f(circle()),
    eliminated: "ref.test",
  });
});

describe("other families", () => {
  const GET = '(import "host" "get" (func $get (result i32)))';
  const formatBelow100Function = (value) => `(func (export "f") (result i32) (i32.lt_u ${value} (i32.const 100)))`;
  const simple = { callExports: ({ f }) => f(), eliminated: "lt_u", host: { get: () => 4 } };

  testFactOptimization("a fact about a function result folds a comparison", {
    ...simple,
    fields: GET + formatBelow100Function("(call $get)"),
    createFacts: () => ({ functions: [{ index: 0, results: [{ index: 0, value: createRangeFact(0, 9) }] }] }),
  });

  testFactOptimization("a fact about a signature's parameter folds a comparison", {
    fields: BELOW_100,
    createFacts: () => ({
      signatures: [{ type: 0, parameters: [{ index: 0, value: createRangeFact(0, 9) }], allCallsKnown: true }],
    }),
    callExports: ({ f }) => f(3),
    eliminated: "lt_u",
  });

  testFactOptimization("a fact about a global folds a comparison", {
    ...simple,
    fields: `(global (export "g") (mut i32) (i32.const 0)) ${formatBelow100Function("(global.get 0)")}`,
    createFacts: () => ({ globals: [{ index: 0, steady: createRangeFact(1, 9) }] }),
  });

  test("a global's range includes both its initial and its steady value", async () => {
    const fields = `(global (export "g") (mut i32) (i32.const 500)) ${formatBelow100Function("(global.get 0)")}`;
    const input = await assembleWithFacts(fields, () => ({ globals: [{ index: 0, steady: createRangeFact(1, 9) }] }));
    assertEqual(instantiateWithHost((await optimize(input, { facts: "trust" })).bytes).f(), 0);
  });

  testFactOptimization("facts about an inherited field and a packed field fold comparisons", {
    fields: `${SHAPES} (func (export "f") (param (ref $square)) (result i32 i32)
      (i32.lt_s (struct.get $square 0 (local.get 0)) (i32.const 100))
      (i32.lt_s (struct.get_s $square 1 (local.get 0)) (i32.const 0)))`,
    createFacts: () => ({
      types: [
        { index: 0, fields: [{ view: { kind: "withSubtypes", type: 0 }, index: 0, value: createRangeFact(0, 9) }] },
        {
          index: 2,
          fields: [
            {
              view: { kind: "withSubtypes", type: 2 },
              index: 1,
              value: { integer: { width: "i8", signed: { min: -4, max: -1 } } },
            },
          ],
        },
      ],
    }),
    callExports: ({ f, square }) => f(square()),
    eliminated: "lt_s",
  });

  testFactOptimization("a relation folds comparisons in either operand order", {
    fields: `(func (export "f") (param i32 i32) (result i32 i32 i32) nop
      (i32.ge_u (local.get 0) (local.get 1)) (i32.gt_u (local.get 1) (local.get 0)) (i32.eq (local.get 0) (local.get 1)))`,
    createFacts: (findSite) => ({
      relations: [
        { at: findSite("local.get"), left: createParameterOperand(0), kind: "lt_u", right: createParameterOperand(1) },
      ],
    }),
    callExports: ({ f }) => f(3, -1),
    eliminated: "i32\\.(ge|gt|lt|le|eq)",
  });

  test("an unsigned relation does not imply a signed one", async () => {
    const input = await assembleWithFacts(
      '(func (export "f") (param i32 i32) (result i32) (i32.lt_s (local.get 0) (local.get 1)))',
      (findSite) => ({
        relations: [
          {
            at: findSite("local.get"),
            left: createParameterOperand(0),
            kind: "lt_u",
            right: createParameterOperand(1),
          },
        ],
      }),
    );
    const { bytes, report } = await optimize(input, { facts: "trust" });
    assertEqual([instantiateWithHost(bytes).f(3, -1), report.facts.useless], [0, 1]);
  });

  testFactOptimization("float classes fold NaN tests, sign tests and abs", {
    fields: `(func (export "f") (param f64) (result i32 i32 f64)
      (f64.ne (local.get 0) (local.get 0)) (f64.ge (local.get 0) (f64.const 0)) (f64.abs (local.get 0)))`,
    createFacts: () => ({
      functions: [
        { index: 0, parameters: [{ index: 0, value: { float: { type: "f64", classes: ["+0", "+normal"] } } }] },
      ],
    }),
    callExports: ({ f }) => [f(0), f(2.5)],
    eliminated: "f64\\.(ne|ge|abs)",
  });

  testFactOptimization("an unused call to a pure import is removed", {
    ...simple,
    fields: `${GET} (func (export "f") (result i32) (drop (call $get)) (i32.const 1))`,
    createFacts: () => ({ functions: [{ index: 0, effects: { may: [] } }] }),
    eliminated: "call ",
  });

  for (const may of ["trap", "callHost", "writeMemory", "diverge"]) {
    test(`an unused call that may ${may} is preserved`, async () => {
      const createFacts = () => ({ functions: [{ index: 0, effects: { may: [may] } }] });
      const input = await assembleWithFacts(`${GET} (func (export "f") (drop (call $get)))`, createFacts);
      assertEqual(await countMatches((await optimize(input, { facts: "trust" })).bytes, "call "), 1);
    });
  }

  testFactOptimization("an unused load that is in bounds is removed", {
    fields: `${MEMORY} (func (export "f") (param i32) (drop (i32.load (local.get 0))))`,
    createFacts: (findSite) => ({ accesses: [{ site: findSite("i32.load"), inBounds: true }] }),
    callExports: ({ f }) => f(8),
    eliminated: "load",
  });

  test("a load that is merged with one that may be out of bounds still traps", async () => {
    const arm = "(drop (i32.load offset=70000 (local.get 0))) (i32.store (i32.const 0) (local.get 0))";
    const input = await assembleWithFacts(
      `${MEMORY} (func (export "f") (param i32 i32) (if (local.get 1) (then ${arm}) (else ${arm})))`,
      (findSite) => ({ accesses: [{ site: findSite("i32.load"), inBounds: true }] }),
    );
    for (const level of LEVELS) {
      const { bytes } = await optimize(input, { level, facts: "trust" });
      assertTraps(() => instantiateWithHost(bytes).f(0, 0));
    }
  });

  testFactOptimization("a sum that cannot wrap becomes an offset", {
    fields: `${MEMORY} (func (export "f") (param i32) (result i32) (i32.load (i32.add (local.get 0) (i32.const 8))))`,
    createFacts: (findSite) => ({ arithmetic: [{ site: findSite("i32.add"), noUnsignedWrap: true }] }),
    callExports: ({ f }) => f(8),
    eliminated: "i32.add",
  });

  testFactOptimization("a sum that cannot wrap is greater than its operand, and an exact division is a shift", {
    fields: `(func (export "f") (param i32) (result i32 i32)
      (i32.gt_s (i32.add (local.get 0) (i32.const 1)) (local.get 0)) (i32.div_s (local.get 0) (i32.const 8)))`,
    createFacts: (findSite) => ({
      arithmetic: [
        { site: findSite("i32.add"), noSignedWrap: true },
        { site: findSite("i32.div_s"), exactDivision: true },
      ],
    }),
    callExports: ({ f }) => [f(-16), f(8)],
    eliminated: "gt_s|lt_s|div_s",
  });
});

describe("the policy", () => {
  const createFalseFactModule = () =>
    assembleWithFacts(BELOW_100, (findSite) => ({ expressions: [[findSite("local.get"), createRangeFact(0, 9)]] }));

  test("a false fact changes nothing unless it is trusted", async () => {
    const input = await createFalseFactModule();
    for (const level of LEVELS) {
      for (const facts of [undefined, "ignore", "hints"]) {
        const { bytes, report } = await optimize(input, { level, facts });
        assertEqual(
          [instantiateWithHost(bytes).f(500), report.facts.blocked.assertions, report.facts.applied],
          [0, 1, {}],
        );
      }
      const { bytes, report } = await optimize(input, { level, facts: "trust" });
      assertEqual(instantiateWithHost(bytes).f(500), 1);
      assertEqual(report.facts, {
        seen: { expression: 1 },
        applied: { "fact-comparison": 1 },
        rejected: {},
        rejections: [],
        blocked: { assertions: 0, hints: 0 },
        used: 1,
        useless: 0,
      });
      assertEqual(report.droppedSections.map(({ name }) => name).includes("compiler.facts"), true);
    }
  });

  test("O0 does not change a function whose facts are useless", async () => {
    const input = await assembleWithFacts(BELOW_100, (findSite) => ({
      expressions: [[findSite("local.get"), createRangeFact(0, 500)]],
    }));
    const { bytes, report } = await optimize(input, { level: "O0", facts: "trust" });
    assertEqual(bytes, (await optimize(input, { level: "O0" })).bytes);
    assertEqual([report.facts.useless, report.rewrites], [1, []]);
  });

  const createSite = (offset, more) => ({ function: 0, offset, ...more });
  const createIntegerFact = (members) => ({ integer: { width: "i32", ...members } });
  const invalidFacts = [
    ["stale-site", createSite(1), createRangeFact(0, 9)],
    ["stale-site", createSite(6), createRangeFact(0, 9)],
    ["wrong-instruction", createSite(0, { result: 1 }), createRangeFact(0, 9)],
    ["wrong-type", createSite(0), createRangeFact(0, 9, "i64")],
    ["wrong-type", createSite(0), NON_NULL],
    ["invalid-value", createSite(0), createRangeFact(9, 0)],
    ["invalid-value", createSite(0), createRangeFact(0, 2 ** 32)],
    ["invalid-value", createSite(0), createIntegerFact({ bits: { knownZero: 3, knownOne: 1 } })],
    ["contradiction", createSite(0), createIntegerFact({ unsigned: { min: 0, max: 0 }, nonzero: true })],
    ["contradiction", createSite(0), { ...createSetFact(0), ...createIntegerFact({ nonzero: true }) }],
    ["contradiction", createSite(2), createRangeFact(0, 9)],
  ];
  for (const [reason, factSite, value] of invalidFacts) {
    test(`${reason} disables one fact: ${JSON.stringify([factSite, value])}`, async () => {
      const input = await assembleWithFacts(BELOW_100 + BELOW_100.replace('"f"', '"g"'), (findSite) => ({
        expressions: [
          [factSite, value],
          [findSite("local.get", 1), createRangeFact(0, 9)],
        ],
      }));
      const { bytes, report } = await optimize(input, { facts: "trust" });
      assertEqual(
        [instantiateWithHost(bytes).f(500), instantiateWithHost(bytes).g(500), report.facts.rejected],
        [0, 1, { [reason]: 1 }],
      );
    });
  }

  test("two facts that contradict each other are both disabled", async () => {
    const input = await assembleWithFacts(BELOW_100, () => ({
      expressions: [createRangeFact(0, 9), createRangeFact(200, 300)].map((value) => [createSite(0), value]),
    }));
    const { bytes, report } = await optimize(input, { facts: "trust" });
    assertEqual(
      [instantiateWithHost(bytes).f(5), instantiateWithHost(bytes).f(500), report.facts.rejected],
      [1, 0, { contradiction: 2 }],
    );
  });

  test("an error in the section disables all of it, and the module is still optimized", async () => {
    const input = await createFalseFactModule();
    const sectionOffset = Buffer.from(input).indexOf("compiler.facts") - 3;
    const editInput = (change) => {
      const bytes = [...input];
      change(bytes);
      return Uint8Array.from(bytes);
    };
    const inputs = {
      "unknown-version": editInput((bytes) => bytes.splice(sectionOffset + 17, 1, 2)),
      malformed: editInput((bytes) => bytes.splice(sectionOffset + 1, 1, bytes[sectionOffset + 1] - 1) && bytes.pop()),
      "repeated-section": editInput((bytes) => bytes.push(...bytes.slice(sectionOffset))),
      "index-out-of-range": await assembleWithFacts(BELOW_100, () => ({
        expressions: [[createSite(0), createRangeFact(0, 9)]],
        globals: [{ index: 0 }],
      })),
    };
    for (const [reason, faulty] of Object.entries(inputs)) {
      const { bytes, report } = await optimize(faulty, { facts: "trust" });
      assertEqual(
        [instantiateWithHost(bytes).f(500), report.facts.rejected, report.facts.used],
        [0, { [reason]: 1 }, 0],
      );
      assert.match(report.warnings.join(), /compiler.facts section is not used/);
    }
  });
});
