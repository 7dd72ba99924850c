// Tests the handling of signals and unreadable files during a run over many files.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";
import { command } from "../support/installed.mjs";
import { createAnswerModule, instantiateExports } from "../support/modules.mjs";
import { createWorkspace } from "./support.mjs";

const module = Buffer.from(await createAnswerModule(42));
const onLinux = { skip: process.platform !== "linux" };

/** Sends SIGINT from within the first rename, after the command's last check for signals in that write. */
const signalDuringRename = `const fs = require("node:fs");
const { renameSync } = fs;
fs.renameSync = (...paths) => {
  fs.renameSync = renameSync;
  process.kill(process.pid, "SIGINT");
  renameSync(...paths);
};`;

test("a signal that arrives during a rename terminates the command", onLinux, () => {
  for (const args of [
    ["in", "--in-place", "--threads=1"],
    ["in/0.wasm", "-o", "in/0.wasm"],
  ]) {
    const names = ["0.wasm", "1.wasm", "2.wasm", "3.wasm"];
    const inputs = Object.fromEntries(names.map((name) => [`in/${name}`, module]));
    const { cwd, getPath, readFile } = createWorkspace({ ...inputs, "preload.cjs": signalDuringRename });
    const { signal } = spawnSync(process.execPath, ["--require", "./preload.cjs", command, ...args], { cwd });
    assert.equal(signal, "SIGINT");
    assert.deepEqual(fs.readdirSync(getPath("in")), names);
    assert.equal(Object.keys(inputs).filter((name) => !readFile(name).equals(module)).length, 1);
  }
});

test("link cycles and bad, oversized or missing modules do not stop the other modules", () => {
  const { runCommand, readFile, getPath } = createWorkspace(
    { "in/good.wasm": module, "in/bad.wasm": "<html>", "in/huge.wasm": module },
    { "in/loop": ".", "in/cycle.wasm": "cycle.wasm", "in/dangling.wasm": "absent" },
  );
  fs.truncateSync(getPath("in/huge.wasm"), 3e9);
  const { stderr } = runCommand("in absent.wasm --out-dir out", 1);
  for (const expected of [/bad\.wasm: .*HTML/, /huge\.wasm: .*limit/, /cycle\.wasm was skipped/, /read absent\.wasm/])
    assert.match(stderr, expected);
  assert.doesNotMatch(stderr, /^\s+at /m);
  assert.deepEqual(fs.readdirSync(getPath("out")), ["good.wasm"]);
  assert.equal(instantiateExports(readFile("out/good.wasm")).answer(), 42);
});

test("unreadable files and directories do not stop the other modules", onLinux, () => {
  const unreadable = ["in/secret.wasm", "in/secret.txt", "in/private"];
  const { cwd, readFile, getPath } = createWorkspace({
    "in/good.wasm": module,
    "in/secret.wasm": module,
    "in/secret.txt": "text",
    "in/private/a.wasm": module,
  });
  for (const name of unreadable) fs.chmodSync(getPath(name), 0);
  // File modes do not apply to root while it has these capabilities.
  const prefix = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
  const [program, ...args] = [...prefix, command, "in", "--in-place"];
  const { status, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  for (const name of unreadable) fs.chmodSync(getPath(name), 0o700);
  assert.match(stderr, /cannot read in\/secret\.wasm: permission denied/);
  assert.match(stderr, /cannot read in\/private: permission denied/);
  assert.equal(status, 3);
  assert.ok(readFile("in/good.wasm").length < module.length);
});
