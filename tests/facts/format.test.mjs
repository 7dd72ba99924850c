import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { generateFacts } from "../support/fuzzer/facts/random.mjs";
import { command, createDirectory, importInstalled } from "../support/installed.mjs";
import { appendCustomSection, assembleWat, getCustomSection, instantiateExports } from "../support/modules.mjs";

const { createOptimizer, optimize, readFacts, writeFacts } = await importInstalled("wasm-whittle");
const plain = await assembleWat(
  '(module (func (export "f") (param i32) (result i32) local.get 0 i32.const 100 i32.lt_u))',
);
const parseHex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");

// The example from the format's specification, as a section payload and as JSON.
const PAYLOAD = parseHex(
  "01 00 00 00 00 00 00 00 00 01 00 01 00 00 00 00 01 02 01 00 09 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00",
);
const EXPRESSION = {
  site: { function: 0, offset: 0, result: 0 },
  value: { integer: { width: "i32", unsigned: { min: 0, max: 9 }, nonzero: false } },
};
const FACTS = { bodies: [{ function: 0, expressions: [EXPRESSION] }] };

test("the format's example is read, written and used", async () => {
  const input = appendCustomSection(plain, "compiler.facts", PAYLOAD);
  assert.deepEqual((await readFacts(input)).bodies[0].expressions, [EXPRESSION]);
  assert.deepEqual(await writeFacts(plain, FACTS), input);
  assert.equal(instantiateExports((await optimize(input, { level: "O0", facts: "trust" })).bytes).f(500), 1);
});

test("any facts survive a round trip", async () => {
  for (let seed = 0; seed < 200; seed++) {
    const facts = generateFacts(seed);
    assert.deepEqual(await readFacts(await writeFacts(plain, facts)), facts, `seed ${seed}`);
  }
});

test("a section that is truncated at any offset is malformed, and does not prevent optimization", async () => {
  for (let length = 0; length < PAYLOAD.length; length++) {
    const input = appendCustomSection(plain, "compiler.facts", PAYLOAD.subarray(0, length));
    await assert.rejects(readFacts(input), { code: "malformed", message: /compiler.facts/ });
    assert.deepEqual((await optimize(input, { facts: "trust" })).report.facts.rejected, { malformed: 1 });
  }
});

test("site offsets assume minimal LEB128 encodings", async () => {
  // Two reads of the parameter, the first with a padded index, and then a drop.
  const body = parseHex("00 20 8080808000 1a 20 00 41 e400 49 0b");
  const padded = Uint8Array.of(...plain.subarray(0, plain.length - 12), 10, body.length + 2, 1, body.length, ...body);
  const expressions = [{ ...EXPRESSION, site: { function: 0, offset: 3, result: 0 } }];
  const input = await writeFacts(padded, { bodies: [{ function: 0, expressions }] });
  assert.equal(instantiateExports((await optimize(input, { facts: "trust" })).bytes).f(500), 1);
});

test("writing replaces the facts, and null removes them", async () => {
  const twice = await writeFacts(await writeFacts(plain, generateFacts(1)), FACTS);
  assert.deepEqual(getCustomSection(twice, "compiler.facts"), PAYLOAD);
  assert.deepEqual(await writeFacts(twice, null), plain);
  assert.equal(await readFacts(plain), null);
});

test("an error in the JSON is reported with its path", async () => {
  const createFactsWithValue = (value) => ({
    bodies: [{ function: 0, expressions: [EXPRESSION, { ...EXPRESSION, value }] }],
  });
  const cases = [
    [undefined, /^facts must be an object/],
    [{ body: [] }, /^facts has no field "body"; the valid fields are .*"bodies"/],
    [
      createFactsWithValue({ integer: { width: "u8" } }),
      /^facts.bodies\[0\].expressions\[1\].value.integer.width must be one of "i8"/,
    ],
    [
      createFactsWithValue({ oneOf: [{ kind: "integer", width: "i64", bits: 2 ** 60 }] }),
      /oneOf\[0\].bits must be .* string/,
    ],
    [{ functions: [{ index: 0, effects: {} }] }, /effects.may must be a list/],
  ];
  for (const [facts, message] of cases) await assert.rejects(writeFacts(plain, facts), { code: "usage", message });
});

test("a worker reads and writes facts", async (context) => {
  const optimizer = createOptimizer();
  context.after(() => optimizer.dispose());
  assert.equal(await optimizer.readFacts(plain), null);
  const facts = await optimizer.readFacts(await optimizer.writeFacts(plain, FACTS));
  assert.deepEqual(facts.bodies[0].expressions, [EXPRESSION]);
});

test("the command reads and writes facts", () => {
  const cwd = createDirectory({
    "in.wasm": plain,
    "facts.json": `\uFEFF${JSON.stringify(FACTS)}\r\n`,
    "bad.json": '{"x":1}',
  });
  const runWhittle = (args) => spawnSync(command, args.split(" "), { cwd, encoding: "utf8" });
  assert.equal(runWhittle("write-facts in.wasm facts.json -o out.wasm").status, 0);
  assert.deepEqual(getCustomSection(readFileSync(join(cwd, "out.wasm")), "compiler.facts"), PAYLOAD);
  assert.deepEqual(JSON.parse(runWhittle("read-facts out.wasm").stdout).bodies[0].expressions, [EXPRESSION]);

  const { status, stderr } = runWhittle("write-facts in.wasm bad.json -o out.wasm");
  assert.match(stderr, /bad.json: facts has no field "x"/);
  assert.equal(status, 2);
  assert.match(runWhittle("read-facts in.wasm -o in.wasm").stderr, /cannot be both the module and the output/);
});
