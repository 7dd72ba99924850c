import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { decode, encode } from "@jridgewell/sourcemap-codec";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { command, importInstalled } from "../support/installed.mjs";
import { appendCustomSection, compileC, getCustomSection, instantiateExports } from "../support/modules.mjs";

const { optimize, createOptimizer } = await importInstalled("wasm-whittle");
const path = compileC("bounds.c", "-gsource-map");
const input = readFileSync(path);
const mapText = readFileSync(`${path}.map`, "utf8");
const sourceLines = readFileSync(join(import.meta.dirname, "../support/fixtures/bounds.c"), "utf8").split("\n");
const traps = { TRAP: ({ sum }) => sum(17), DIVIDE: ({ average }) => average(1, 0) };

/** Returns the innermost frame of the trap in `call`. */
function captureTrapFrame(bytes, call) {
  try {
    call(instantiateExports(bytes));
  } catch (error) {
    const [, name, offset] = error.stack.match(/at (?:(\S+) \()?wasm:\S+:(0x[0-9a-f]+)/);
    return { name, offset: Number(offset) };
  }
  assert.fail(`expected a trap in ${call}`);
}

function assertTrapLines(bytes, map) {
  for (const [marker, call] of Object.entries(traps)) {
    const { source, line } = originalPositionFor(new TraceMap(map), {
      line: 1,
      column: captureTrapFrame(bytes, call).offset,
    });
    assert.match(source ?? `nothing for ${marker}`, /bounds\.c$/);
    assert.match(sourceLines[line - 1], new RegExp(`// ${marker}$`));
  }
}

for (const policy of [{ level: "O0" }, { level: "Os" }, { level: "O3" }, { level: "Oz", converge: true }]) {
  test(`a trap maps to its source line, with ${JSON.stringify(policy)}`, async () => {
    const { bytes, sourceMap } = await optimize(input, { ...policy, sourceMap: JSON.parse(mapText) });
    assertTrapLines(bytes, sourceMap);
    if (policy.level !== "O0")
      assert.notEqual(captureTrapFrame(bytes, traps.DIVIDE).offset, captureTrapFrame(input, traps.DIVIDE).offset);
  });
}

test("a map passed as text with a BOM is returned as text, from a worker too", async () => {
  const optimizer = createOptimizer();
  const { bytes, sourceMap } = await optimizer.optimize(input, { sourceMap: `\uFEFF${mapText}` });
  optimizer.dispose();
  assertTrapLines(bytes, JSON.parse(sourceMap));
});

test("the map's URL is preserved only with a rewritten map, and a new URL replaces it", async () => {
  assert.ok(getCustomSection(input, "sourceMappingURL"));
  assert.equal(getCustomSection((await optimize(input)).bytes, "sourceMappingURL"), undefined);
  assert.match(
    String(getCustomSection((await optimize(input, { sourceMap: mapText })).bytes, "sourceMappingURL")),
    /bounds/,
  );
  const { bytes } = await optimize(input, { sourceMap: mapText, sourceMapURL: "new.map" });
  const sections = WebAssembly.Module.customSections(new WebAssembly.Module(bytes), "sourceMappingURL");
  assert.deepEqual(
    sections.map((section) => String(Buffer.from(section))),
    ["\x07new.map"],
  );
});

test("a value that is not a module's source map is rejected", async () => {
  const script = { version: 3, sources: ["a.js"], mappings: "AAAA;AACA" };
  for (const [sourceMap, message] of [
    ["a.wasm.map", /not JSON/],
    [{}, /version 3/],
    [null, /version 3/],
    [script, /several lines/],
    [{ ...script, mappings: "AAAA,CAg" }, /truncated/],
    [{ ...script, mappings: "AAAA,CEAA" }, /has source index 2, and "sources" has length 1/],
  ])
    await assert.rejects(optimize(input, { sourceMap }), { code: "policy", message });
});

test("the command rewrites the map, sets its URL, and keeps names with -g", () => {
  const cwd = dirname(path);
  execFileSync(command, [path, "-Oz", "-g", "-ism", `${path}.map`, "-osm", "out.map", "-o", "out.wasm"], {
    cwd,
    stdio: "pipe",
  });
  const bytes = readFileSync(join(cwd, "out.wasm"));
  assertTrapLines(bytes, readFileSync(join(cwd, "out.map"), "utf8"));
  assert.equal(String(getCustomSection(bytes, "sourceMappingURL")), "\x07out.map");
  assert.match(captureTrapFrame(bytes, traps.DIVIDE).name, /average$/);
});

const uuid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const formatUuid = (hex) => hex.padEnd(32, "0").replace(/(.{8})(.{4})(.{4})(.{4})(.{12}).*/, "$1-$2-$3-$4-$5");

test("a debug id is derived from the output's build_id in the same encoding as the input's", async () => {
  const encoders = [
    (section) => formatUuid(section.toString("hex", 1)),
    (section) => formatUuid(section.toString("hex")),
    (section) => section.toString("hex", 1),
  ];
  for (const length of [8, 16, 20]) {
    const section = Buffer.from([length, ...Array.from({ length }, (_, index) => 200 + index)]);
    const identified = appendCustomSection(input, "build_id", section);
    const unrelated = [encoders[0], formatUuid("12")];
    for (const [encodeId, debugId = encodeId(section)] of [...encoders.map((encoder) => [encoder]), unrelated]) {
      const map = { ...JSON.parse(mapText), debugId, debug_id: debugId };
      const { bytes, sourceMap } = await optimize(identified, { sourceMap: map });
      const expected = encodeId(getCustomSection(bytes, "build_id"));
      assert.deepEqual([sourceMap.debugId, sourceMap.debug_id], [expected, expected]);
      assertTrapLines(bytes, sourceMap);
    }
  }
});

test("without a build_id, a debug id is derived from the output, and no map gains one", async () => {
  const map = { ...JSON.parse(mapText), debugId: formatUuid("12") };
  const getDebugId = async (level, sourceMap = map) => (await optimize(input, { level, sourceMap })).sourceMap.debugId;
  const [first, again, other] = [await getDebugId("Os"), await getDebugId("Os"), await getDebugId("O0")];
  assert.match(first, uuid);
  assert.equal(first, again);
  assert.equal(new Set([map.debugId, first, other]).size, 3);
  assert.equal(await getDebugId("Os", JSON.parse(mapText)), undefined);
});

test("a range mapping is expanded, and fields that describe the input's offsets are dropped", async () => {
  // The 34th segment is a range over the whole file, so an instruction's column is its offset in the input.
  const segments = [...Array(33).fill([0]), [0, 0, 0, 0]];
  const kept = { version: 3, sources: ["a.hex"], ignoreList: [0], x_owner: "me" };
  const positional = { rangeMappings: "BgB", scopes: "BAA", ranges: "EAA", generatedRanges: "AA" };
  const map = { ...kept, ...positional, mappings: encode([segments]) };
  const { bytes, sourceMap } = await optimize(input, { sourceMap: map });
  const { mappings, ...others } = sourceMap;
  assert.deepEqual(others, kept);
  const [, , , column] = decode(mappings)[0].find(
    ([offset]) => offset === captureTrapFrame(bytes, traps.DIVIDE).offset,
  );
  assert.equal(column, captureTrapFrame(input, traps.DIVIDE).offset);
});
