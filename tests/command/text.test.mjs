// Tests the decoding of the command's text inputs, and the escaping of its output.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { command } from "../support/installed.mjs";
import { appendCustomSection, assembleWat } from "../support/modules.mjs";
import { createWorkspace } from "./support.mjs";

const module = await assembleWat('(module (func (export "café")) (func (export "other") unreachable))');

/** For each kind of text file: its name, its contents, a command that reads it, and the exit code for bad text. */
const textInputs = [
  ["a.wat", '(module ;; comment\n(memory (export "m") 1) (data (i32.const 0) "café"))\n', "a.wat -o out", 1],
  ["policy.json", '{\n"keepExports": ["café"]}\n', "a.wasm -o out --policy policy.json", 2],
  ["a.map", '{"version": 3,\n"sources": ["café"], "mappings": "AAAA"}', "a.wasm -o b.wasm -ism a.map -osm out", 2],
  ["a.symbols", "0:first\n1:thé\n", "a.wasm -O0 -o b.wasm --symbol-map out", 2],
];

for (const [name, text, commandLine, errorStatus] of textInputs) {
  test(`${name} produces the same output with a byte order mark, CRLF or UTF-16`, () => {
    const utf16 = Buffer.from(`\uFEFF${text}`, "utf16le");
    const variants = [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`, utf16, Buffer.from(utf16).swap16()];
    const [expected, ...outputs] = variants.map((contents) => {
      const { runCommand, readFile } = createWorkspace({ "a.wasm": module, [name]: contents });
      runCommand(commandLine);
      return readFile("out");
    });
    assert.ok(expected.includes("é"));
    for (const output of outputs) assert.deepEqual(output, expected);
  });

  test(`${name} in another encoding is rejected with the cause`, () => {
    for (const [encoding, expectedMessage] of [
      ["latin1", `${name}: line 2 is not valid UTF-8`],
      ["utf16le", "UTF-16 without a byte order mark"],
    ]) {
      const { runCommand } = createWorkspace({ "a.wasm": module, [name]: Buffer.from(text, encoding) });
      const { stderr } = runCommand(commandLine, errorStatus);
      assert.ok(stderr.includes(expectedMessage), stderr);
    }
  });
}

test("facts and the standard input are decoded strictly", () => {
  const { runCommand } = createWorkspace({ "a.wasm": module, "facts.json": Buffer.from('"é"', "latin1") });
  assert.match(runCommand("write-facts a.wasm facts.json -o out", 2).stderr, /facts\.json: line 1 is not valid UTF-8/);
  const input = Buffer.from('(module (data "é"))', "latin1");
  assert.match(runCommand("- -o out", 1, { input }).stderr, /stdin: line 1 is not valid UTF-8/);
});

const controlCharacters = "\x7f\x85\x9b\u061c\u200f\u2028\u202e\u2066";
const unsafeName = `a${controlCharacters}z`;
const escapedName = [...unsafeName].map((character) => `\\u{${character.codePointAt(0).toString(16)}}`).join("");
const unsafePattern = new RegExp(`[\x1b${controlCharacters}]`);
const unsafeModule = appendCustomSection(
  await assembleWat(`(module $"${escapedName}" (import "${escapedName}" "${escapedName}\\1b" (func $log))
    (func $"${escapedName}" (export "${escapedName}") (call $log)) (@custom "${escapedName}" ""))`),
  ".debug_\x1b[2J",
);

test("no control character of a module or a file name reaches a terminal", {
  skip: process.platform !== "linux",
}, () => {
  const { cwd } = createWorkspace({
    "a.wasm": unsafeModule,
    "b.wasm": module,
    [`in/${unsafeName}.wasm`]: unsafeModule,
  });
  const runOnTerminal = (commandLine) =>
    spawnSync("script", ["-qc", `"${command}" ${commandLine}`, "/dev/null"], { cwd, encoding: "utf8" }).stdout;
  for (const commandLine of [
    "a.wasm -o out --full-report --report -",
    "a.wasm -o out --symbol-map -",
    "a.wasm -o out --symbol-map /dev/tty",
    "a.wasm -o out --symbol-map /dev/stderr",
    "a.wasm -g -S -o -",
    "a.wasm -o out --keep-exports absent",
    "in --out-dir outputs --report -",
    "translate a.wasm -o -",
    "inspect a.wasm",
    "inspect a.wasm --json",
    "why a.wasm 1",
    "diff a.wasm b.wasm --json",
  ]) {
    const output = runOnTerminal(commandLine);
    assert.doesNotMatch(output, unsafePattern, commandLine);
    assert.match(output, /202e|e2\\80\\ae/i, commandLine);
  }
  for (const commandLine of ["a.wasm -o /dev/tty", "a.wasm -o out --debug-file -"])
    assert.match(runOnTerminal(commandLine), /not written to a terminal/);
});

test("a pipe receives the exact names, which JSON escapes", () => {
  const { runCommand } = createWorkspace({ "a.wasm": unsafeModule });
  assert.ok(runCommand("a.wasm -o out --symbol-map -").stdout.includes(`1:${unsafeName}\n`));
  const { stdout } = runCommand("a.wasm -o out --full-report --report -");
  assert.doesNotMatch(stdout, unsafePattern);
  assert.equal(JSON.parse(stdout).functions[1].name, unsafeName);
});
