// Tests seeded random functions with many guards or reference-count operations. The general fuzzer generates too few
// guards and reference-count operations.
import assert from "node:assert/strict";
import { test } from "node:test";
import { optimize } from "../../npm/dist/index.js";
import { assembleFields, assertEqual, instantiateWithHost, LOG, MEMORY } from "../support/harness.mjs";
import { Random } from "../support/random.mjs";

const FUNCTION_COUNT = 200;
const formatFunctions = (signature, formatBody) =>
  Array.from({ length: FUNCTION_COUNT }, (_, i) => `(func (export "f${i}") ${signature} ${formatBody()})`).join("\n");

/** Generates statements in branches on the bits of $n, and in loops of at most two iterations. */
function formatStatements(random, formatSimpleStatement, depth = 2) {
  const formatNestedStatements = () => formatStatements(random, formatSimpleStatement, depth - 1);
  const formatBitTest = () => `(i32.and (local.get $n) (i32.const ${1 << random.nextIntegerBelow(2)}))`;
  const flip = `(local.tee $turn${depth} (i32.eqz (local.get $turn${depth})))`;
  const compound = [
    () => `(if ${formatBitTest()} (then ${formatNestedStatements()}) (else ${formatNestedStatements()}))`,
    () => `(block ${formatNestedStatements()} (br_if 0 ${formatBitTest()}) ${formatNestedStatements()})`,
    () => `(loop ${formatNestedStatements()} (br_if 0 ${flip}))`,
  ];
  return random
    .generateList(1, depth + 2, () =>
      depth > 0 && random.nextBoolean(0.2) ? random.pickItem(compound)() : formatSimpleStatement(),
    )
    .join(" ");
}
const CONTROLS = "(param $n i32) (local $turn1 i32) (local $turn2 i32)";

test("relaxed guards trap at the same points", async () => {
  const random = new Random(1);
  const pickNullability = () => (random.nextBoolean(0.5) ? "null " : "");
  /** Generates a reference of type $t`level` or a subtype. $t2 is a subtype of $t1, which is a subtype of $t0. */
  const formatReference = (level, depth = 2) => {
    const pickSubtypeLevel = () => random.nextIntegerBetween(level, 2);
    const formatNestedStatements = (requiredLevel) => formatReference(requiredLevel, depth - 1);
    const formatLocalGet = () => `(local.get $r${pickSubtypeLevel()})`;
    const formatCast = (from) => `(ref.cast (ref ${pickNullability()}$t${pickSubtypeLevel()}) ${from})`;
    if (depth === 0)
      return random.nextBoolean(0.6) ? formatCast(`(local.get ${random.nextIntegerBelow(2)})`) : formatLocalGet();
    return random.pickItem([
      () => formatNestedStatements(level),
      () => formatCast(formatNestedStatements(0)),
      () => `(ref.as_non_null ${formatNestedStatements(level)})`,
      () =>
        `(select (result (ref null $t${level})) ${formatNestedStatements(level)} ${formatNestedStatements(level)} (local.get $n))`,
    ])();
  };
  const formatSimpleStatement = () => {
    const level = random.nextIntegerBelow(3);
    return random.pickItem([
      () => `(local.set $r${level} ${formatReference(level)})`,
      () => `(local.set $sum (i32.add (local.get $sum) (struct.get $t${level} 0 ${formatReference(level)})))`,
      () =>
        `(local.set $sum (i32.add (local.get $sum) (ref.test (ref ${pickNullability()}$t${level}) ${formatReference(0)})))`,
      () => `(drop ${formatReference(level)})`,
      () => "(call $log (local.get $sum))",
      () => `(global.set $stage (i32.const ${random.nextIntegerBelow(1000)}))`,
    ])();
  };
  const levels = [0, 1, 2];
  const input = await assembleFields(`${LOG} (global $stage (export "stage") (mut i32) (i32.const 0))
    ${levels.map((i) => `(type $t${i} (sub ${i > 0 ? `$t${i - 1}` : ""} (struct (field i32))))`).join("")}
    ${levels.map((i) => `(func (export "make${i}") (result anyref) (struct.new $t${i} (i32.const ${i + 1})))`).join("")}
    ${formatFunctions(
      `(param anyref (ref null $t0)) ${CONTROLS} (local $sum i32) ${levels.map((i) => `(local $r${i} (ref null $t${i}))`).join("")}`,
      () =>
        `${levels.map((i) => `(local.set $r${i} (struct.new_default $t2))`).join("")} ${formatStatements(random, formatSimpleStatement)} (call $log (local.get $sum))`,
    )}`);

  const runExports = (bytes, isSelected = () => true) => {
    const logs = [];
    const exports = instantiateWithHost(bytes, { log: (value) => logs.at(-1).push(value) });
    const objects = [null, ...levels.map((i) => exports[`make${i}`]())];
    for (let run = 0; run < FUNCTION_COUNT * 64; run++) {
      logs.push([]);
      exports.stage.value = 0;
      try {
        if (isSelected(run)) exports[`f${run >> 6}`](objects[run & 3], objects[(run >> 2) & 3], (run >> 4) & 3);
      } catch (error) {
        logs.at(-1).push(exports.stage.value, error.name);
      }
    }
    return logs.map(String);
  };
  const expected = runExports(input);
  const isTrapFree = (run) => !expected[run].endsWith("RuntimeError");
  for (const trapsNeverHappen of [false, true]) {
    const { bytes, report } = await optimize(input, { level: "O2", trapsNeverHappen });
    const isSelected = trapsNeverHappen ? isTrapFree : undefined;
    const actual = runExports(bytes, isSelected);
    assertEqual(
      runExports(input, isSelected).findIndex((log, run) => log !== actual[run]),
      -1,
    );
    const rewrite = trapsNeverHappen ? "promised-guard" : "implied-guard";
    assert.ok(report.rewrites.find(({ id }) => id === rewrite).count > 100);
  }
});

test("optimized reference counting frees the same objects at the same points, in every run that follows the protocol", async () => {
  const random = new Random(2);
  const formatObject = () => `(local.get ${random.pickItem([0, 0, 0, 1])})`;
  const createCallFormatter = (name) => () => `(call $${name} ${formatObject()})`;
  const formatSimpleStatement = () =>
    random.pickItem([
      ...[
        "retain",
        "retain",
        "retain",
        "retain",
        "release",
        "release",
        "release",
        "consumeObject",
        "releaseExternalReference",
      ].map(createCallFormatter),
      () => `(local.set ${random.nextIntegerBelow(2)} ${formatObject()})`,
      () => `(i32.store (i32.const 0) (i32.eqz (i32.load ${formatObject()})))`,
    ])();
  const names = ["retain", "release", "shared", "consumeObject", "releaseExternalReference"];
  const input =
    await assembleFields(`${names.map((name) => `(import "host" "${name}" (func $${name} (param i32)))`).join("")}
    ${MEMORY} ${formatFunctions(`(param i32 i32) ${CONTROLS}`, () => formatStatements(random, formatSimpleStatement))}`);

  /**
   * Each object has one external reference, until `releaseExternalReference` is called. `consumeObject` releases one
   * local reference if the object's `local` count is positive.
   */
  const runExports = (bytes) => {
    let objects;
    let events;
    const dropReference = (id, holder) => {
      if (--objects[id][holder] < 0) events.push("broken");
      if (objects[id].local + objects[id].external === 0) events.push(`freed ${id}`);
    };
    const exports = instantiateWithHost(bytes, {
      retain: (id) => objects[id].local++ + objects[id].external > 0 || events.push("broken"),
      release: (id) => dropReference(id, "local"),
      shared: (id) => objects[id].local-- + objects[id].external > 1 || events.push("was the last"),
      consumeObject: (id) => events.push("consumeObject") && objects[id].local > 0 && dropReference(id, "local"),
      releaseExternalReference: (id) =>
        events.push("releaseExternalReference") && objects[id].external > 0 && dropReference(id, "external"),
    });
    return Array.from({ length: FUNCTION_COUNT * 16 }, (_, run) => {
      objects = [0, 1].map(() => ({ local: (run >> 3) & 1, external: 1 }));
      events = [];
      exports[`f${run >> 4}`](0, (run >> 2) & 1, run & 3);
      return `${events} ${JSON.stringify(objects)}`;
    });
  };
  const expected = runExports(input);
  assert.ok(expected.filter((events) => !events.includes("broken")).length > 1000);
  for (const level of ["O0", "Os"]) {
    const refCounts = { retain: "host.retain", release: "host.release", releaseShared: "host.shared" };
    const { bytes, report } = await optimize(input, { level, refCounts });
    const actual = runExports(bytes);
    assertEqual(
      expected.findIndex((events, run) => !events.includes("broken") && events !== actual[run]),
      -1,
    );
    for (const rewrite of ["cancel-retain", "release-shared"])
      assert.ok(report.rewrites.find(({ id }) => id === rewrite).count > 5, rewrite);
  }
});
