// Tests the Rust toolchain, with the command linked as wasm-opt. To run offline, wasm-bindgen is a stub that copies
// the module.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { installCondaEnvironment } from "../../scripts/lib/toolchain.ts";
import { command, createDirectory, importInstalled } from "../support/installed.mjs";
import { getCustomSection, instantiateExports } from "../support/modules.mjs";
import {
  assertDwarfIsValid,
  assertFramesCorrectOrUnknown,
  captureTrapOffsets,
  symbolizeStacks,
} from "../support/symbolize.mjs";

const { optimize } = await importInstalled("wasm-whittle");
const packages = ["rust=1.96", "rust-std-wasm32-unknown-unknown=1.96", "wasm-pack=0.14", "trunk=0.21"];
const rust = installCondaEnvironment("rust", packages);
assert.ok(rust, "Install a conda client (micromamba, mamba or conda) to test Rust's tools.");

const source = `#[inline(always)]
fn pick(items: &[u32], index: usize) -> u32 {
    items[index] // PICK
}

#[inline(never)]
fn total(count: usize) -> u32 {
    let items: Vec<u32> = (1..5).collect();
    (0..count).map(|index| pick(&items, index)).sum()
}

#[no_mangle]
pub extern "C" fn run(count: usize, divisor: u32) -> u32 {
    total(count) / divisor // DIVIDE
}
`;

const bindgen = `#!/usr/bin/env node
const fs = process.getBuiltinModule("node:fs");
const args = process.argv.slice(2).flatMap((arg) => arg.split("="));
const getOption = (name) => args.includes(name) && args[args.indexOf(name) + 1];
if (args.includes("--version")) console.log("wasm-bindgen 0.2.100");
else {
  const stem = getOption("--out-dir") + "/" + (getOption("--out-name") || "app");
  fs.mkdirSync(getOption("--out-dir"), { recursive: true });
  fs.copyFileSync(args.find((arg) => arg.endsWith(".wasm")), stem + "_bg.wasm");
  fs.writeFileSync(stem + ".js", "export default function init() {}");
}
`;

const cwd = createDirectory({
  "Cargo.toml": `[package]
name = "app"
version = "0.1.0"
edition = "2021"
[lib]
crate-type = ["cdylib"]
[dependencies]
wasm-bindgen = { path = "wasm-bindgen" }
[profile.release]
debug = true
[package.metadata.wasm-pack.profile.profiling]
wasm-opt = ["-Oz", "-g"]
`,
  "src/lib.rs": source,
  "wasm-bindgen/Cargo.toml": '[package]\nname = "wasm-bindgen"\nversion = "0.2.100"\nedition = "2021"\n',
  "wasm-bindgen/src/lib.rs": "",
  "index.html": '<html><head><link data-trunk rel="rust" data-wasm-opt="z" /></head><body></body></html>',
  "bin/wasm-bindgen": bindgen,
  // wasm-pack queries crates.io for its latest version, unless its stamp file is from today.
  "bin/wasm-pack.stamp": `created ${new Date().toISOString().replace("Z", "+00:00")}\nversion 0.14.0\n`,
});
fs.copyFileSync(join(rust, "bin/wasm-pack"), join(cwd, "bin/wasm-pack"));
fs.chmodSync(join(cwd, "bin/wasm-bindgen"), 0o755);
fs.symlinkSync(command, join(cwd, "bin/wasm-opt"));

function runTool(line) {
  const [name, ...args] = line.split(" ");
  const PATH = [join(cwd, "bin"), join(rust, "bin"), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, CARGO_NET_OFFLINE: "true", XDG_CACHE_HOME: join(cwd, "cache"), NO_COLOR: "true" };
  const { status, stdout, stderr } = spawnSync(name, args, { cwd, env, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
}

const compiled = join(cwd, "target/wasm32-unknown-unknown/release/app.wasm");

async function assertFileIsOptimized(file, policy) {
  const bytes = new Uint8Array(fs.readFileSync(join(cwd, file)));
  assert.equal(instantiateExports(bytes).run(4, 2), 5);
  assert.deepEqual(bytes, (await optimize(fs.readFileSync(compiled), policy)).bytes);
  return bytes;
}

test("wasm-pack runs the command as wasm-opt", async () => {
  runTool("wasm-pack build --target web --mode no-install");
  assert.equal(getCustomSection(await assertFileIsOptimized("pkg/app_bg.wasm", { level: "Os" }), "name"), undefined);
});

test("trunk runs the command as wasm-opt", async () => {
  runTool("trunk build --release --offline --skip-version-check --filehash false");
  await assertFileIsOptimized("dist/app_bg.wasm", { level: "Oz" });
});

test("a panic has its lines and frames after wasm-pack with -g", () => {
  runTool("wasm-pack build --profiling --target web --mode no-install");
  const output = join(cwd, "pkg/app_bg.wasm");
  assertDwarfIsValid(output);
  Error.stackTraceLimit = 100;
  for (const [marker, name, call] of [
    ["PICK", /pick/, ({ run }) => run(5, 1)],
    ["DIVIDE", /run/, ({ run }) => run(1, 0)],
  ]) {
    const [frames, expectedFrames] = [output, compiled].map(
      (file) => symbolizeStacks(file, [captureTrapOffsets(fs.readFileSync(file), call)])[0],
    );
    assertFramesCorrectOrUnknown(frames, expectedFrames, marker);
    const getSourceFrames = (stack) => stack.filter(({ file }) => file === "lib.rs");
    assert.deepEqual(getSourceFrames(frames), getSourceFrames(expectedFrames));
    const line = source.split("\n").findIndex((text) => text.endsWith(marker)) + 1;
    assert.match(getSourceFrames(frames).find((frame) => frame.line === line).name, name);
  }
});
