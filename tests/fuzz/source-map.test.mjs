// The source-map reader is TypeScript, which libFuzzer cannot test. SOURCE_MAP_CASES sets the number of corrupt maps.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "@bytecodealliance/jco";
import { decode, encode } from "@jridgewell/sourcemap-codec";
import { optimize } from "../../npm/dist/index.js";
import { Random } from "../support/random.mjs";

const input = await parse(`(module (func (export "f") (param i32) (result i32)
  (if (local.get 0) (then (return (i32.div_u (i32.const 7) (local.get 0))))) (i32.add (i32.const 1) (i32.const 2))))`);
const CHARACTERS = [...'AACCDEgh9+/,,;"{}[]:\\ 0\uFEFF\uD800'];

function generateCorruptMap(random) {
  const segments = Array.from(input, (_, offset) => [
    offset,
    random.nextIntegerBelow(2),
    random.nextIntegerBelow(900),
    random.nextIntegerBelow(80),
  ]);
  const map = { version: 3, sources: ["a.c", "b.c"], names: [], mappings: encode([random.pickSubset(segments, 0.3)]) };
  if (random.nextBoolean(0.5)) Object.assign(map, { rangeMappings: "ABCgB", debugId: "0" });
  const corruptText = (text) => {
    const characters = [...text];
    for (let edits = random.nextIntegerBetween(1, 3); edits > 0; edits--) {
      const added = random.pickItem(CHARACTERS).repeat(random.pickItem([0, 1, 1, 40]));
      characters.splice(random.nextIntegerBelow(characters.length + 1), random.pickItem([0, 1, 1, 1000]), added);
    }
    return characters.join("");
  };
  if (random.nextBoolean(0.7)) return { ...map, mappings: corruptText(map.mappings) };
  if (random.nextBoolean(0.7)) return corruptText(JSON.stringify(map));
  return { ...map, [random.pickItem(Object.keys(map))]: random.pickItem([null, 3, "", [], {}, [null], undefined]) };
}

test("a corrupt source map is rejected, or produces a valid one", async () => {
  const { bytes: expected } = await optimize(input);
  const outcomes = new Set();
  for (let seed = 0; seed < Number(process.env.SOURCE_MAP_CASES ?? 3000); seed++) {
    const result = await optimize(input, { sourceMap: generateCorruptMap(new Random(seed)) }).catch((error) => error);
    outcomes.add(result.code ?? "accepted");
    if (result instanceof Error) {
      assert.equal(result.code, "policy", `seed ${seed}: ${result.stack}`);
      continue;
    }
    assert.deepEqual(result.bytes, expected);
    const map = typeof result.sourceMap === "string" ? JSON.parse(result.sourceMap) : result.sourceMap;
    for (const [offset, source] of decode(map.mappings).flat()) {
      assert.ok(offset >= 0 && offset < expected.length, `seed ${seed}`);
      assert.ok(source === undefined || source in map.sources, `seed ${seed}`);
    }
  }
  assert.deepEqual([...outcomes].sort(), ["accepted", "policy"]);
});
