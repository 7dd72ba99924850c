// Tests that the command loses no data when it replaces a file.
import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import zlib from "node:zlib";
import { decode, encode } from "@jridgewell/sourcemap-codec";
import { appendCustomSection, assembleWat, getCustomSection, instantiateExports } from "../support/modules.mjs";
import { createWorkspace } from "./support.mjs";

const module = Buffer.from(
  await assembleWat(`(module
  (func $unused (result i32) (i32.const 1))
  (func $divide (param i32) (result i32)
    (if (i32.gt_u (local.get 0) (i32.const 9)) (then (drop (call $divide (i32.const 1)))))
    (i32.div_u (i32.const 84) (local.get 0)))
  (func $entry (export "run") (param i32) (result i32) (i32.add (call $divide (local.get 0)) (i32.const 1))))`),
);
const asRoot = { skip: process.getuid?.() !== 0 };

function getTrapLocation(bytes) {
  try {
    instantiateExports(bytes).run(0);
  } catch ({ stack }) {
    const [, functionIndex, offset] = stack.match(/wasm-function\[(\d+)\]:(0x\w+)/);
    return { functionIndex, offset: Number(offset) };
  }
  assert.fail("run(0) must trap");
}

function assertNamesTrap(symbolMap, bytes) {
  assert.match(String(symbolMap), new RegExp(`^${getTrapLocation(bytes).functionIndex}:divide$`, "m"));
}

test("a debug file is not overwritten from a stripped input, but is from a new build", () => {
  const { runCommand, readFile, getPath } = createWorkspace({ "a.wasm": module });
  const commandLine = "a.wasm -o a.wasm --debug-file a.debug.wasm";
  runCommand(commandLine);
  const expected = ["a.wasm", "a.debug.wasm"].map(readFile);
  assert.ok(getCustomSection(expected[1], "name").includes("divide"));
  for (const repeated of [commandLine, "a.wasm -o b.wasm --debug-file a.debug.wasm"])
    assert.match(runCommand(repeated, 2).stderr, /cannot overwrite a\.debug\.wasm: it has debug information/);
  for (const options of ["", " -g"])
    assert.match(runCommand(`a.wasm --in-place${options}`, 2).stderr, /would invalidate its debug file/);
  assert.deepEqual(["a.wasm", "a.debug.wasm"].map(readFile), expected);
  fs.writeFileSync(getPath("a.wasm"), module);
  runCommand(commandLine);
});

test("a symbol map keeps its names over repeated runs, and is never replaced by one without them", () => {
  const { runCommand, readFile } = createWorkspace({ "a.wasm": module, "other.txt": "0:only_copy\n" });
  for (const level of ["-O0", "-Os", "-Oz"]) {
    runCommand(`a.wasm -o a.wasm ${level} --symbol-map names.txt`);
    assertNamesTrap(readFile("names.txt"), readFile("a.wasm"));
  }
  for (const [output, symbolMap] of [
    ["b.wasm", "names.txt"],
    ["a.wasm", "other.txt"],
  ]) {
    const expected = readFile(symbolMap);
    assert.match(runCommand(`a.wasm -o ${output} --symbol-map ${symbolMap}`, 2).stderr, /it has function names/);
    assert.deepEqual(readFile(symbolMap), expected);
  }
  for (let run = 0; run < 2; run++) runCommand("a.wasm -o b.wasm --symbol-map new.txt");
});

test("--in-place keeps names unless an option discards them, and -o reports discarding them", () => {
  for (const [commandLine, hasNames, expectedMessage] of [
    ["a.wasm --in-place", true, /names were kept/],
    [". --in-place", true, /names were kept/],
    ["a.wasm --in-place --print-function-map", true, /names were kept/],
    ["a.wasm --out-dir .", true, /names were kept/],
    ["a.wasm --in-place --strip-debug -q", false, /^$/],
    ['a.wasm --in-place --policy {"debug":"strip"} -q', false, /^$/],
    ["a.wasm -o a.wasm -q", false, /replaced without its names/],
    ["a.wasm -o a.wasm --strip-debug -q", false, /^$/],
  ]) {
    const { runCommand, readFile } = createWorkspace({ "a.wasm": module });
    assert.match(runCommand(commandLine).stderr, expectedMessage);
    assert.equal(getCustomSection(readFile("a.wasm"), "name")?.includes("divide") ?? false, hasNames, commandLine);
    assert.equal(instantiateExports(readFile("a.wasm")).run(2), 43);
  }
});

test("--in-place discards DWARF only with an explicit option", () => {
  const withDwarf = Buffer.from(appendCustomSection(module, ".debug_info", "x"));
  const { runCommand, readFile } = createWorkspace({ "a.wasm": withDwarf, "b.wasm": module });
  assert.match(runCommand(". --in-place", 2).stderr, /a\.wasm: replacing it would discard DWARF/);
  assert.deepEqual(readFile("a.wasm"), withDwarf);
  assert.ok(readFile("b.wasm").length < module.length);
  runCommand("a.wasm --in-place --strip-dwarf");
  assert.equal(getCustomSection(readFile("a.wasm"), ".debug_info"), undefined);
  assert.ok(getCustomSection(readFile("a.wasm"), "name"));
});

test("the source map and the symbol map beside a replaced input are rewritten", () => {
  const nameless = module.subarray(0, module.indexOf("\x04name") - 2);
  const { offset } = getTrapLocation(nameless);
  const segments = [[0], [offset, 0, 41, 0], [offset + 1]];
  for (const commandLine of ["a.wasm --in-place", ". --in-place", "a.wasm -o a.wasm"]) {
    const { runCommand, readFile } = createWorkspace({
      "a.wasm": nameless,
      "a.wasm.map": JSON.stringify({ version: 3, sources: ["a.c"], mappings: encode([segments]) }),
      "a.js.symbols": "0:unused\n1:divide\n2:entry\n",
    });
    assert.equal(runCommand(`${commandLine} -q`).stderr, "");
    const trapOffset = getTrapLocation(readFile("a.wasm")).offset;
    assert.notEqual(trapOffset, offset);
    const [outputSegments] = decode(JSON.parse(readFile("a.wasm.map")).mappings);
    assert.equal(outputSegments.findLast(([column]) => column <= trapOffset)[2], 41);
    assertNamesTrap(readFile("a.js.symbols"), readFile("a.wasm"));
  }
});

test("a .symbols file of another format, and the source map of another module, are not rewritten", () => {
  const files = { "a.symbols": "libfoo.so.1 libfoo1\n", "b.wasm.map": "{}" };
  const linked = appendCustomSection(module, "sourceMappingURL", "\x0ab.wasm.map");
  const { runCommand, readFile } = createWorkspace({ ...files, "a.wasm": linked });
  assert.match(runCommand("a.wasm --in-place").stderr, /b\.wasm\.map does not describe the output/);
  for (const [name, contents] of Object.entries(files)) assert.equal(String(readFile(name)), contents);
});

test("a linker's map, and the symbol map of another build, are not rewritten", () => {
  const files = { "a.wasm.map": "    Addr      Off     Size Out     In      Symbol\n", "a.symbols": "0:divide\n" };
  const { runCommand, readFile } = createWorkspace({ ...files, "a.wasm": module });
  assert.match(runCommand("a.wasm --in-place").stderr, /a\.symbols does not describe the output/);
  for (const [name, contents] of Object.entries(files)) assert.equal(String(readFile(name)), contents);
});

test("each symbol map of a linked module is rewritten, with the names that its name section lacks", async () => {
  const partlyNamed = await assembleWat(`(module
    (func (result i32) (i32.const 1))
    (func (param i32) (result i32)
      (if (i32.gt_u (local.get 0) (i32.const 9)) (then (drop (call 1 (i32.const 1)))))
      (i32.div_u (i32.const 84) (local.get 0)))
    (func $entry (export "run") (param i32) (result i32) (i32.add (call 1 (local.get 0)) (i32.const 1))))`);
  const symbolMap = "0:unused\n1:divide\n2:entry\n";
  const { runCommand, readFile } = createWorkspace(
    { "z.wasm": partlyNamed, "z.js.symbols": symbolMap, "z.wasm.symbols": symbolMap },
    { "latest.wasm": "z.wasm" },
  );
  assert.equal(runCommand("latest.wasm --in-place -q").stderr, "");
  for (const name of ["z.js.symbols", "z.wasm.symbols"]) assertNamesTrap(readFile(name), readFile("z.wasm"));
});

test("compressed copies of a replaced file are compressed again, and other archives are preserved", () => {
  const codecs = {
    gz: [zlib.gzipSync, zlib.gunzipSync],
    br: [zlib.brotliCompressSync, zlib.brotliDecompressSync],
    zst: [zlib.zstdCompressSync, zlib.zstdDecompressSync],
  };
  const copies = Object.entries(codecs).map(([extension, [compress]]) => [`a.wasm.${extension}`, compress(module)]);
  for (const commandLine of [". --in-place", "a.wasm -o a.wasm"]) {
    const { runCommand, readFile } = createWorkspace({ "a.wasm": module, ...Object.fromEntries(copies) });
    runCommand(commandLine);
    assert.notDeepEqual(readFile("a.wasm"), module);
    for (const [extension, [, decompress]] of Object.entries(codecs))
      assert.deepEqual(decompress(readFile(`a.wasm.${extension}`)), readFile("a.wasm"));
  }
  const unrelated = zlib.gzipSync("an older build");
  const { runCommand, readFile } = createWorkspace({ "a.wasm": module, "a.wasm.gz": unrelated });
  assert.match(runCommand("a.wasm --in-place").stderr, /a\.wasm\.gz is not a compressed copy of a\.wasm/);
  assert.deepEqual(readFile("a.wasm.gz"), unrelated);
});

test("--out-dir overwrites generated WAT, and not hand-written WAT", () => {
  const handWritten = ';; The source.\n(module (func (export "run")))\n';
  const withProducers = appendCustomSection(module, "producers", "\x01\x08language\x01\x04Rust\x00");
  const { runCommand, readFile } = createWorkspace({
    "a.wasm": module,
    "b.wasm": appendCustomSection(withProducers, "target_features", [0]),
    "out/a.wat": handWritten,
  });
  assert.match(runCommand("a.wasm b.wasm -S -g --out-dir out", 2).stderr, /cannot overwrite out.a\.wat/);
  assert.equal(String(readFile("out/a.wat")), handWritten);
  assert.match(String(readFile("out/b.wat")), /\$divide/);
  runCommand("b.wasm -S --out-dir out");
  assert.doesNotMatch(String(readFile("out/b.wat")), /\$divide/);
});

test("two outputs cannot be one file through symbolic links", () => {
  const { runCommand, cwd, getPath } = createWorkspace(
    { "a.wasm": module, "real/deep/keep": "", "in/real/x.wasm": module, "in/alias/x.wasm": module, "p.json": "{}" },
    { alias: "real", deep: "real/deep", dangling: "out.wasm", chained: "dangling" },
  );
  const expectedNames = fs.readdirSync(cwd, { recursive: true });
  for (const options of [
    "-o real/out.wasm --report alias/out.wasm",
    "-o real/out.wasm --debug-file deep/../out.wasm",
    "-o out.wasm --symbol-map chained",
    "-o - --report /dev/stdout",
    "-o out.wasm --policy p.json --report p.json",
  ])
    assert.match(runCommand(`a.wasm ${options}`, 2).stderr, /cannot be both/);
  assert.match(runCommand("in --out-dir .", 2).stderr, /would both be written/);
  assert.deepEqual(fs.readdirSync(cwd, { recursive: true }), expectedNames);
  runCommand("a.wasm -o chained");
  assert.ok(fs.lstatSync(getPath("chained")).isSymbolicLink() && fs.statSync(getPath("out.wasm")).isFile());
});

test("a write does not reach the other hard links of a file", () => {
  const { runCommand, readFile, getPath } = createWorkspace({ "a.wasm": module });
  for (const name of ["out.wasm", "report.json"]) fs.linkSync(getPath("a.wasm"), getPath(name));
  runCommand("a.wasm -o out.wasm --report report.json");
  assert.deepEqual(readFile("a.wasm"), module);
  assert.equal(JSON.parse(readFile("report.json")).outputSize, readFile("out.wasm").length);
});

test("a replaced file keeps its owner, group and mode", asRoot, () => {
  const { runCommand, getPath } = createWorkspace({ "a.wasm": module });
  fs.chownSync(getPath("a.wasm"), 1234, 5678);
  fs.chmodSync(getPath("a.wasm"), 0o2750);
  runCommand("a.wasm --in-place");
  const { uid, gid, mode } = fs.statSync(getPath("a.wasm"));
  assert.deepEqual([uid, gid, mode & 0o7777], [1234, 5678, 0o2750]);
});
