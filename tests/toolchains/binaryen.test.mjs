// Compares the command's table of wasm-opt options with Binaryen's own.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, createDirectory } from "../support/installed.mjs";

const binaryen = join(import.meta.dirname, "node_modules/.bin/wasm-opt");
const link = join(createDirectory(), "wasm-opt");
fs.symlinkSync(command, link);

const readOutput = (program, option) => execFileSync(program, [option], { encoding: "utf8" });

test("the command reports the version of wasm-opt whose options it has", () => {
  const [actual, expected] = [link, binaryen].map(
    (program) => /version (\d+)/.exec(readOutput(program, "--version"))[1],
  );
  assert.equal(actual, expected);
});

test("every option of wasm-opt is accepted, or rejected with a reason", () => {
  const options = [...readOutput(binaryen, "--help").matchAll(/^ {2}(-\S+)/gm)].flatMap(([, names]) =>
    names.split(","),
  );
  assert.ok(options.length > 300);
  // wasm-opt options are parsed in order, so each run covers the `remaining` options up to the first rejected option.
  for (let remaining = options; remaining.length > 0;) {
    const args = remaining.flatMap((option) => [option, "1"]);
    const { status, stderr } = spawnSync(link, [...args, "--help"], { encoding: "utf8" });
    if (status === 0) break;
    const [, rejected] = /^whittle: (-\S+) (?:asks|is an option of wasm-opt's fuzzer)/m.exec(stderr) ?? [];
    assert.ok(rejected, stderr);
    remaining = remaining.slice(remaining.indexOf(rejected) + 1);
  }
});
