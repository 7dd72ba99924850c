import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { optimize } from "../../npm/dist/index.js";
import { EMCC_FLAGS } from "../support/emcc.mjs";
import { assembleFields, assertEqual, instantiateWithHost, LEVELS, MEMORY } from "../support/harness.mjs";

const ROLES = ["retain", "release", "releaseShared"];
const createRoleNames = (prefix) => Object.fromEntries(ROLES.map((role) => [role, prefix + role]));
const IMPORTS = `${[...ROLES, "use"].map((name) => `(import "host" "${name}" (func $${name} (param i32)))`).join("")}
  (import "host" "other" (func $other)) (tag $e) ${MEMORY}`;
const SHORT = { "+": "$retain", "-": "$release", "!": "$use" };

/**
 * In `body`, +x retains $x, -x releases it, and !x passes it to the host. Returns one run's calls in the same notation.
 */
async function traceCalls(body, args, level) {
  const code = body.replace(/([-+!])([xyz])\b/g, (_, sign, name) => `(call ${SHORT[sign]} (local.get $${name}))`);
  const input = await assembleFields(
    `${IMPORTS} (func (export "f") (param $x i32) (param $y i32) (param $n i32) (local $z i32) ${code})`,
  );
  const { bytes } = await optimize(input, { level, refCounts: createRoleNames("host.") });
  const calls = [];
  const createLogger = (sign) => (object) => calls.push(sign + ({ 16: "x", 32: "y" }[object] ?? ""));
  const [retain, release, releaseShared, use, other] = [..."+-~!."].map(createLogger);
  instantiateWithHost(bytes, { retain, release, releaseShared, use, other }).f(16, 32, ...args);
  return calls.join(" ");
}

const OTHER = "(call $other)";
const FIXED_Z = "(local.set $z (i32.const 16))";
const LOAD = "(i32.store (i32.const 0) (i32.eqz (i32.load (local.get $y))))";
const formatLoop = (body) => `(loop ${body} (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))`;
const cases = [
  ["a pair cancels", "+x -x", ""],
  ["nested pairs cancel", "+x +y +x -x -y -x", ""],
  ["a pair cancels through a local", "+x (local.set $z (local.get $x)) -z", ""],
  ["one retain cancels against both arms", "+x (if (local.get $n) (then -x !x) (else -x))", "!x"],
  ["a pair cancels across a loop", `+x ${formatLoop("(i32.store (local.get $n) (i32.const 0))")} -x`, ""],
  ["a pair cancels inside a loop", formatLoop(`+x -x ${OTHER}`), ". ."],
  ["a path without the release keeps the pair", "+x (br_if 0 (i32.eqz (local.get $n))) -x", "+x ~x"],
  ["a retain in a loop is not one retain", `${formatLoop("+x")} -x`, "+x +x ~x"],
  ["a load may read the count", `+x ${LOAD} -x`, "+x ~x"],
  ["a call may release the other holder's reference", `+x ${OTHER} -x`, "+x . -x"],
  ["a release of a possible alias may release the other holder's reference", "+x -y -x", "+x -y -x"],
  ["the first of two releases cannot free the object", `+x +x ${OTHER} -x -x`, "+x +x . ~x -x"],
  [
    "the first of two releases after a loop cannot free the object",
    `+x +x ${formatLoop(OTHER)} -x -x`,
    "+x +x . . ~x -x",
  ],
  ["a constant may be the same object", `${FIXED_Z} +x +x ${OTHER} -z -x`, "+x +x . -x -x"],
  ["a released parameter may alias a retained constant", `${FIXED_Z} +z +z ${OTHER} -x -z`, "+x +x . -x -x"],
  ["passing a reference may transfer its ownership", "+x +x !y -x", "+x +x !y -x"],
  [
    "an earlier store of a reference may transfer its ownership",
    `(i32.store (i32.const 0) (local.get $x)) +x +x ${OTHER} -x`,
    "+x +x . -x",
  ],
  ["a loop may consume references", `+x +x +x ${formatLoop(`${OTHER} -x`)}`, "+x +x +x . -x . -x"],
  [
    "a handler assumes that ownership may have been transferred",
    "+x +x (block (try_table (catch_all 0) !x (throw $e))) -x",
    "+x +x !x -x",
  ],
];
for (const [name, body, expected] of cases) {
  test(name, async () => {
    for (const level of ["O0", "Os"]) assertEqual(await traceCalls(body, [2], level), expected, level);
  });
}

test("a pair cancels across a read of another field, if retain's body identifies the count field", async () => {
  const formatCountUpdate = (name, step) => `(func $${name} (param i32) (result i32)
    (i32.store (local.get 0) (i32.add (i32.load (local.get 0)) (i32.const ${step}))) (local.get 0))`;
  const formatReader = (offset) => `(func (export "at${offset}") (param i32) (result i32)
    (i32.load offset=${offset} (local.tee 0 (call $up (local.get 0)))) (drop (call $down (local.get 0))))`;
  const input = await assembleFields(
    MEMORY + formatCountUpdate("up", 1) + formatCountUpdate("down", -1) + formatReader(0) + formatReader(4),
  );
  const { bytes, report } = await optimize(input, { refCounts: { retain: "up", release: "down" } });
  const { at0, at4 } = instantiateWithHost(bytes);
  assertEqual([at0(8), at4(8), at0(8), report.rewrites.find(({ id }) => id === "cancel-retain").count], [1, 0, 1, 2]);
});

test("a name that matches no function, or one of the wrong type, is an error", async () => {
  const input = await assembleFields(IMPORTS);
  for (const role of ROLES) {
    for (const [name, message] of [
      ["missing", /matches no function/],
      ["host.other", /wrong type/],
    ]) {
      const refCounts = { ...createRoleNames("host."), [role]: name };
      await assert.rejects(optimize(input, { refCounts }), { code: "policy", message });
    }
  }
});

test("a C++ program frees the same objects at the same points, with fewer calls", async (context) => {
  const directory = mkdtempSync(join(tmpdir(), "whittle-counts-"));
  context.after(() => rmSync(directory, { recursive: true }));
  const output = join(directory, "counts.wasm");
  const flags = [...EMCC_FLAGS, "-fno-exceptions"];
  execFileSync("emcc", [join(import.meta.dirname, "ref-counts.cpp"), ...flags, "-o", output], { stdio: "pipe" });
  const input = readFileSync(output);

  const runProgram = (bytes) => {
    const events = [];
    const calls = [0, 0, 0];
    const host = {
      recordCall: (kind) => calls[kind]++,
      recordFree: (id) => events.push(`freed ${id}`),
      recordValue: (value) => events.push(value),
    };
    instantiateWithHost(bytes, host).run(20);
    return { events, calls };
  };
  const before = runProgram(input);
  for (const level of LEVELS) {
    const { events, calls } = runProgram((await optimize(input, { level, refCounts: createRoleNames("") })).bytes);
    assertEqual(events, before.events);
    const [retains, releases, shared] = calls;
    assert.ok(retains < before.calls[0] && shared > 0, `${level}: ${before.calls} became ${calls}`);
    assertEqual(before.calls[1] - releases - shared, before.calls[0] - retains);
  }
});
