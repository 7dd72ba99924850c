import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { decode, encode } from "@jridgewell/sourcemap-codec";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { EMCC_FLAGS } from "../support/emcc.mjs";
import { command, createDirectory, dist, importInstalled } from "../support/installed.mjs";
import { appendCustomSection, compileC, getCustomSection, instantiateExports } from "../support/modules.mjs";
import {
  assertDwarfIsValid,
  assertFramesCorrectOrUnknown,
  captureTrapOffsets,
  findCodeRange,
  symbolizeStacks,
} from "../support/symbolize.mjs";

const { optimize } = await importInstalled("wasm-whittle");
const paths = { 4: compileC("traps.c", "-g", "-gdwarf-4"), 5: compileC("traps.c", "-g", "-gdwarf-5") };
const input = readFileSync(paths[4]);
const mappedPath = compileC("traps.c", "-gsource-map");

const counts = { by_compiler: 2, by_whittle: 2, identical: 4, similar: 4, tails: 2, repeated: 4, two_lines: 4 };
const traps = Object.entries(counts).flatMap(([name, count]) => Array.from({ length: count }, (_, n) => [name, n]));
const policies = [
  { level: "Os" },
  { level: "O3" },
  { level: "Oz" },
  { level: "Oz", outline: "all" },
  { level: "Oz", outline: "all", converge: true },
];

const captureStacks = (bytes) => traps.map(([name, n]) => captureTrapOffsets(bytes, (exports) => exports[name](n)));
const getCodeSection = (bytes) => Buffer.from(bytes.subarray(...findCodeRange(bytes)));
const writeTemporaryModule = (bytes) => join(createDirectory({ "out.wasm": bytes }), "out.wasm");
const byWhittle = traps.findIndex(([name]) => name === "by_whittle");

function assertLines(stacks, expectedStacks) {
  for (const [index, frames] of stacks.entries())
    assertFramesCorrectOrUnknown(frames, expectedStacks[index], traps[index]);
  const located = stacks.filter((frames) => frames.some(({ line }) => line));
  assert.ok(located.length > traps.length / 2, `only ${located.length} traps have a line`);
}

function runCommand(files, args) {
  const cwd = createDirectory(files);
  const { status, stderr } = spawnSync(command, args.split(" "), { cwd, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return { cwd, stderr, readFile: (name) => readFileSync(join(cwd, name)) };
}

for (const [version, path] of Object.entries(paths))
  for (const policy of policies)
    test(`DWARF ${version} maps to the correct line or to none, with ${JSON.stringify(policy)}`, async () => {
      const original = readFileSync(path);
      const { bytes, report } = await optimize(original, { ...policy, debug: "lines" });
      assert.deepEqual(report.warnings, []);
      const output = writeTemporaryModule(bytes);
      assertDwarfIsValid(output);
      const [stacks, expectedStacks] = [
        symbolizeStacks(output, captureStacks(bytes)),
        symbolizeStacks(path, captureStacks(original)),
      ];
      assertLines(stacks, expectedStacks);
      assert.deepEqual(stacks[byWhittle], expectedStacks[byWhittle]);
      assert.deepEqual(
        stacks[byWhittle].map(({ name }) => name),
        ["ratio", "percent", "inner", "outer", "by_whittle"],
      );
      assert.equal(captureStacks(bytes)[byWhittle].length, 1);
      assert.deepEqual(getCodeSection(bytes), getCodeSection((await optimize(original, policy)).bytes));
      if (policy.level !== "Oz" || policy.converge) return;
      // A call to an outlined function has a source line if only one source line of the outlined sequence can trap.
      const callers = stacks.filter(([{ name }]) => name.startsWith("outlined")).map(([, caller]) => caller);
      assert.ok(callers.some(({ name, line }) => name === "repeated" && line > 0));
      assert.ok(callers.some(({ name, line }) => name === "two_lines" && line === 0));
    });

function mapStacks(bytes, map) {
  const traced = new TraceMap(map);
  const lookUpFrame = (column) => {
    const { source, line } = originalPositionFor(traced, { line: 1, column });
    return { file: basename(source ?? ""), line: line ?? 0 };
  };
  return captureStacks(bytes).map((offsets) => offsets.map(lookUpFrame));
}

const mapped = readFileSync(mappedPath);
const map = JSON.parse(readFileSync(`${mappedPath}.map`, "utf8"));

for (const policy of policies)
  test(`a source map maps to the correct line or to none, with ${JSON.stringify(policy)}`, async () => {
    const { bytes, sourceMap } = await optimize(mapped, { ...policy, sourceMap: map });
    assertLines(mapStacks(bytes, sourceMap), mapStacks(mapped, map));
  });

test("an index map produces the same lines as the plain map", async () => {
  const [segments] = decode(map.mappings);
  const halves = [segments.slice(0, segments.length >> 1), segments.slice(segments.length >> 1)];
  const sections = halves.map((half) => {
    const [[column]] = half;
    const mappings = encode([half.map(([offset, ...rest]) => [offset - column, ...rest])]);
    return { offset: { line: 0, column }, map: { ...map, mappings } };
  });
  const plain = await optimize(mapped, { sourceMap: map });
  const { bytes, sourceMap } = await optimize(mapped, { sourceMap: { version: 3, sections } });
  assert.deepEqual(mapStacks(bytes, sourceMap), mapStacks(plain.bytes, plain.sourceMap));
});

test("corrupt DWARF produces a warning or lines, and always the same code", async () => {
  const code = getCodeSection((await optimize(input, { level: "O1" })).bytes);
  let state = 1;
  const nextInteger = (limit) => {
    state = (state * 48271) % 0x7fffffff;
    return state % limit;
  };
  const outcomes = new Set();
  for (let round = 0; round < 120; round++) {
    const corrupted = readFileSync(paths[4 + (round % 2)]);
    const section = getCustomSection(corrupted, [".debug_info", ".debug_abbrev", ".debug_line"][round % 3]);
    const start = corrupted.indexOf(section);
    for (let remaining = 1 + nextInteger(4); remaining > 0; remaining--)
      corrupted[start + nextInteger(section.length)] = nextInteger(256);
    const { bytes, report } = await optimize(corrupted, { level: "O1", debug: "lines" });
    assert.deepEqual(getCodeSection(bytes), code);
    assert.equal(typeof instantiateExports(bytes).by_whittle(9), "number");
    const hasLines = getCustomSection(bytes, ".debug_line") !== undefined;
    assert.equal(/has no lines/.test(report.warnings.join()), !hasLines, `round ${round}`);
    outcomes.add(report.warnings.length > 0);
  }
  assert.equal(outcomes.size, 2);
});

/** Returns a copy of `input` in which the DW_AT_high_pc of the first entry that matches `pattern` is past the code. */
function invalidateRange(pattern) {
  const options = { encoding: "utf8", maxBuffer: Infinity };
  const entries = execFileSync("llvm-dwarfdump", ["--debug-info", paths[4]], options).split("\n\n");
  const entry = entries.find((text) => pattern.test(text) && /DW_AT_low_pc\s+\(0x/.test(text));
  const [offset, low, high] = [/^(0x\w+):/, /low_pc\s+\((\w+)/, /high_pc\s+\((\w+)/].map((field) =>
    Number(field.exec(entry)[1]),
  );
  const bytes = Buffer.from(input);
  const entryStart = bytes.indexOf(getCustomSection(input, ".debug_info")) + offset;
  const rangeStart = bytes.indexOf(Buffer.from(Uint32Array.of(low, high - low).buffer), entryStart);
  bytes.writeUInt32LE(2 ** 32 - low, rangeStart + 4);
  return bytes;
}

/** Returns a copy of `input` whose first line sequence in traps.c starts past the code. */
function invalidateSequence() {
  const bytes = Buffer.from(input);
  const setAddressOpcode = Buffer.of(0, 5, 2);
  const sectionStart = bytes.indexOf(getCustomSection(input, ".debug_line"));
  bytes.writeUInt32LE(2 ** 30, bytes.indexOf(setAddressOpcode, sectionStart) + setAddressOpcode.length);
  return bytes;
}

function appendMalformedUnit() {
  const section = getCustomSection(input, ".debug_info");
  const unitOfVersion9 = [8, 0, 0, 0, 9, 0, 1, 4, 0, 0, 0, 0];
  const bytes = Buffer.from(input);
  // Renames the original section.
  bytes.write("X", bytes.indexOf(section) - 1);
  return appendCustomSection(bytes, ".debug_info", [...section, ...unitOfVersion9]);
}

for (const [part, createInput, expectedWarning] of [
  ["inlined call range", () => invalidateRange(/DW_TAG_inlined_subroutine/), /1 invalid address range/],
  ["function range", () => invalidateRange(/DW_TAG_subprogram.*"twin_a"/s), /1 invalid address range/],
  ["line sequence", invalidateSequence, /1 invalid line sequence/],
  ["unit", appendMalformedUnit, /1 invalid unit.*version 9/],
])
  test(`an invalid ${part} is skipped, and the rest of the DWARF is kept`, async () => {
    const { bytes, report } = await optimize(createInput(), { debug: "lines" });
    assert.equal(report.warnings.length, 1);
    assert.match(report.warnings[0], expectedWarning);
    const output = writeTemporaryModule(bytes);
    assertDwarfIsValid(output);
    const [stacks, expected] = [
      symbolizeStacks(output, captureStacks(bytes)),
      symbolizeStacks(paths[4], captureStacks(input)),
    ];
    assertLines(stacks, expected);
    assert.deepEqual(stacks[byWhittle], expected[byWhittle]);
  });

test("calls inlined beyond the maximum depth are not reported as invalid ranges", async () => {
  const callers = Array.from({ length: 105 }, (_, n) => `INLINE void f${n + 1}(void) { f${n}(); }`);
  const source = `#define INLINE static inline __attribute__((always_inline))
volatile int counter;
INLINE void f0(void) { ++counter; }
${callers.join("\n")}
__attribute__((export_name("run"))) void run(void) { f${callers.length}(); }`;
  const cwd = createDirectory({ "deep.c": source });
  execFileSync("emcc", ["-c", "deep.c", "-O1", "-g", "-o", "deep.o"], { cwd, stdio: "pipe" });
  execFileSync("emcc", ["deep.o", ...EMCC_FLAGS, "-g", "-o", "deep.wasm"], { cwd, stdio: "pipe" });
  const { bytes, report } = await optimize(readFileSync(join(cwd, "deep.wasm")), { debug: "lines" });
  assert.equal(report.warnings.length, 1);
  assert.match(report.warnings[0], /more than 100 levels deep/);
  assertDwarfIsValid(writeTemporaryModule(bytes));
});

test("DWARF that describes other code is discarded", async () => {
  let bytes = (await optimize(input, { level: "Oz" })).bytes;
  for (const name of [".debug_info", ".debug_abbrev", ".debug_line", ".debug_str", ".debug_ranges"])
    bytes = appendCustomSection(bytes, name, getCustomSection(input, name));
  const result = await optimize(bytes, { level: "O0", debug: "lines" });
  assert.match(result.report.warnings.join(), /has no lines.*describes other code/);
  assert.equal(getCustomSection(result.bytes, ".debug_line"), undefined);
});

/** Compiles separately from linking, since link-time optimization ignores -gsplit-dwarf. */
function compileWithSplitDwarf(flags) {
  const cwd = createDirectory();
  const source = join(import.meta.dirname, "../support/fixtures/traps.c");
  execFileSync("emcc", ["-c", source, "-O1", "-g", "-gsplit-dwarf", ...flags, "-o", "traps.o"], { cwd, stdio: "pipe" });
  execFileSync("emcc", ["traps.o", ...EMCC_FLAGS, "-g", "-o", "traps.wasm"], { cwd, stdio: "pipe" });
  return readFileSync(join(cwd, "traps.wasm"));
}

test("split DWARF keeps its lines, and warns that its inlined frames are lost", async () => {
  for (const versionFlag of ["-gdwarf-4", "-gdwarf-5"]) {
    const { bytes, report } = await optimize(compileWithSplitDwarf([versionFlag]), { debug: "lines" });
    assert.match(report.warnings.join(), /^the input has split DWARF/, versionFlag);
    const [frames] = symbolizeStacks(writeTemporaryModule(bytes), [captureStacks(bytes)[byWhittle]]);
    assert.deepEqual([frames[0].name, frames[0].line], ["inner", 7]);
  }
});

test("split DWARF that describes other code is discarded", async () => {
  const original = compileWithSplitDwarf(["-gdwarf-4"]);
  let bytes = (await optimize(original, { level: "Oz" })).bytes;
  for (const name of [".debug_info", ".debug_abbrev", ".debug_line", ".debug_str", ".debug_ranges", ".debug_addr"])
    bytes = appendCustomSection(bytes, name, getCustomSection(original, name));
  const result = await optimize(bytes, { level: "O0", debug: "lines" });
  assert.match(result.report.warnings.join(), /has no lines/);
  assert.equal(getCustomSection(result.bytes, ".debug_line"), undefined);
});

test("a debug file has the names and lines, and the module's build_id", async () => {
  const expectedStacks = symbolizeStacks(paths[4], captureStacks(input));
  for (const original of [input, appendCustomSection(input, "build_id", [4, 1, 2, 3, 4])]) {
    const { cwd, readFile } = runCommand({ "in.wasm": original }, "in.wasm -o out.wasm --debug-file out.debug.wasm");
    const [bytes, debugFile] = [readFile("out.wasm"), readFile("out.debug.wasm")];
    assert.ok(getCustomSection(bytes, "build_id").length > 1);
    assert.deepEqual(getCustomSection(bytes, "build_id"), getCustomSection(debugFile, "build_id"));
    assert.equal(String(getCustomSection(bytes, "external_debug_info")), "\x0eout.debug.wasm");
    for (const name of ["name", ".debug_info", ".debug_line"]) assert.equal(getCustomSection(bytes, name), undefined);
    assertLines(symbolizeStacks(join(cwd, "out.debug.wasm"), captureStacks(bytes)), expectedStacks);
    const result = await optimize(original, { debug: "lines", debugFileURL: "out.debug.wasm" });
    assert.deepEqual([Buffer.from(result.bytes), Buffer.from(result.debugFile)], [bytes, debugFile]);
  }
});

test("-g keeps lines if there are any, and only an explicit request warns that they are missing", async () => {
  const named = (await optimize(input, { level: "O0", debug: "names" })).bytes;
  for (const [original, flags, hasLines, expectedMessage] of [
    [input, "-g", true, /^$/],
    [input, "-g --strip-dwarf", false, /^$/],
    [named, "-g", false, /^$/],
    [named, "--debug lines", false, /the input has no DWARF/],
  ]) {
    const { readFile, stderr } = runCommand({ "in.wasm": original }, `in.wasm -q -o out.wasm ${flags}`);
    assert.match(stderr, expectedMessage);
    assert.ok(getCustomSection(readFile("out.wasm"), "name"));
    assert.equal(getCustomSection(readFile("out.wasm"), ".debug_line") !== undefined, hasLines);
  }
});

test("noInline keeps a function's own frame, also where names are stripped", async () => {
  for (const [noInline, depth] of [
    [["inner"], 2],
    [["*er"], 3],
  ])
    for (const debug of ["strip", "names"])
      assert.equal(captureStacks((await optimize(input, { noInline, debug })).bytes)[byWhittle].length, depth);
});

test("a symbol map names the output's functions, from the input's names or from its map", () => {
  const getTrapFunctionName = ({ readFile }) => {
    const names = new Map(
      String(readFile("out.symbols"))
        .trim()
        .split("\n")
        .map((line) => line.split(":")),
    );
    let index;
    assert.throws(
      () => instantiateExports(readFile("out.wasm")).by_whittle(0),
      ({ stack }) => {
        [, index] = stack.match(/wasm-function\[(\d+)\]/);
        return true;
      },
    );
    assert.equal(getCustomSection(readFile("out.wasm"), "name"), undefined);
    return names.get(index);
  };
  const flags = "in.wasm -o out.wasm --no-inline=inner --symbol-map out.symbols";
  assert.equal(getTrapFunctionName(runCommand({ "in.wasm": input }, flags)), "inner");
  const stripped = runCommand({ "in.wasm": input }, `${flags} -O0`);
  const files = { "in.wasm": stripped.readFile("out.wasm"), "in.js.symbols": stripped.readFile("out.symbols") };
  assert.equal(getTrapFunctionName(runCommand(files, flags)), "inner");
  assert.match(
    runCommand(files, "in.wasm -o out.wasm").stderr,
    /warning: in\.js\.symbols does not describe the output/,
  );
  assert.match(runCommand({ ...files, "in.js.symbols": "0:only\n" }, flags).stderr, /symbol map was not used/);
});

/** Runs `body` in a new process, where no earlier job has loaded the engine's full variant. */
function optimizeInNewProcess(body) {
  const cwd = createDirectory({ "in.wasm": input });
  writeFileSync(
    join(cwd, "main.js"),
    `import fs from "node:fs";
    import { createOptimizer, initialize, optimize } from "wasm-whittle";
    const [input, policy] = [fs.readFileSync("in.wasm"), { debug: "lines" }];
    const compileEngine = (name) => new WebAssembly.Module(fs.readFileSync(${JSON.stringify(dist)} + "/" + name));
    const optimizeInWorker = async () => {
      const optimizer = createOptimizer();
      await optimizer.optimize(input);
      return optimizer.optimize(input, policy).finally(() => optimizer.dispose());
    };
    ${body}
    fs.writeFileSync("out.wasm", result.bytes);`,
  );
  execFileSync(process.execPath, ["main.js"], { cwd });
  return new Uint8Array(readFileSync(join(cwd, "out.wasm")));
}

test("line information is the same in a worker, and with either engine variant as wasmModule", async () => {
  const { bytes } = await optimize(input, { debug: "lines" });
  for (const body of [
    "const result = await optimizeInWorker();",
    'await initialize({ wasmModule: compileEngine("whittle.wasm") }); const result = await optimize(input, policy);',
    'await initialize({ wasmModule: compileEngine("whittle.wasm") }); const result = await optimizeInWorker();',
    'await initialize({ wasmModule: compileEngine("whittle-full.wasm") }); const result = await optimizeInWorker();',
  ])
    assert.deepEqual(optimizeInNewProcess(body), bytes, body);
});
