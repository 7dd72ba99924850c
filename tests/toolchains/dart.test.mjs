// Tests the Dart SDK, with the command linked as its wasm-opt.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { installCondaEnvironment } from "../../scripts/lib/toolchain.ts";
import { command, createDirectory } from "../support/installed.mjs";
import { getCustomSection } from "../support/modules.mjs";

const installedSdk = installCondaEnvironment("dart", ["dart-sdk=3.12"]);
assert.ok(installedSdk, "Install a conda client (micromamba, mamba or conda) to test the Dart SDK.");

// `register` passes a function reference to JavaScript, as `toJS` does from Dart 3.13 on.
const source = `import 'dart:_wasm';
import 'dart:convert';
import 'dart:js_interop';

@JS()
external void report(String text);
@JS()
external set formatter(JSFunction callback);

@pragma('wasm:import', 'host.register')
external void register(WasmFuncRef function, WasmExternRef? closure);

WasmI32 trampoline(WasmExternRef? closure, WasmI32 value) {
  final callback = closure!.internalize().toObject() as int Function(int);
  return WasmI32.fromInt(callback(value.toIntSigned()));
}

void main() async {
  var total = 10;
  register(WasmFunction.fromFunction(trampoline), WasmAnyRef.fromObject((int value) => total += value).externalize());
  formatter = ((String name) => jsonEncode({name: total})).toJS;
  try {
    int.parse('twelve');
  } on FormatException catch (error) {
    report(await Future.value('café ' + error.source));
  }
}
`;

/**
 * Creates an SDK whose wasm-opt is the `whittle` command. Dart locates its SDK from its executables' paths, so the
 * executables are copied.
 */
function createSdk() {
  const sdk = createDirectory();
  fs.mkdirSync(join(sdk, "bin/utils"), { recursive: true });
  for (const name of ["bin/dart", "bin/dartvm", "bin/dartaotruntime"])
    fs.copyFileSync(join(installedSdk, name), join(sdk, name));
  for (const name of ["lib", "bin/snapshots"]) fs.symlinkSync(join(installedSdk, name), join(sdk, name));
  fs.symlinkSync(command, join(sdk, "bin/utils/wasm-opt"));
  return sdk;
}

const sdk = createSdk();

function compileProgram(...options) {
  const cwd = createDirectory({ "main.dart": source });
  const args = ["compile", "wasm", "-E", "--enable-experimental-wasm-interop", ...options, "main.dart"];
  // The environment variable `CI` disables Dart's analytics.
  const env = { ...process.env, CI: "true" };
  const log = execFileSync(join(sdk, "bin/dart"), args, { cwd, env, encoding: "utf8" });
  return { cwd, log, bytes: fs.readFileSync(join(cwd, "main.wasm")) };
}

async function assertProgramRuns(cwd, bytes) {
  const { compile } = await import(pathToFileURL(join(cwd, "main.mjs")));
  const { promise: reported, resolve } = Promise.withResolvers();
  globalThis.report = resolve;
  let add;
  const register = (trampoline, closure) => {
    add = (value) => trampoline(closure, value);
  };
  const app = await (await compile(bytes)).instantiate({ host: { register } });
  app.invokeMain();
  assert.equal(await reported, "café twelve");
  assert.deepEqual([add(5), add(27)], [15, 42]);
  assert.equal(globalThis.formatter("total"), '{"total":42}');
}

for (const level of ["-O1", "-O4"])
  test(`dart compile wasm ${level} runs the command as wasm-opt`, async () => {
    const { cwd, log, bytes } = compileProgram(level, "--verbose");
    assert.ok(log.includes(pathToFileURL(join(sdk, "bin/utils/wasm-opt")).href), log);
    assert.match(log, /Running wasm-opt .*--closed-world/);
    await assertProgramRuns(cwd, bytes);
    assert.equal(String(getCustomSection(bytes, "sourceMappingURL")), "\x0dmain.wasm.map");
    assert.ok(JSON.parse(fs.readFileSync(join(cwd, "main.wasm.map"))).sources.some((url) => url.endsWith("main.dart")));
  });

test("the options of Dart 3.13 produce a working module with its name", async () => {
  const { cwd, bytes: input } = compileProgram("-O0");
  const options = `--closed-world --traps-never-happen --string-lifting --pass-arg=string-constants-module@ -Os
    --string-lowering-magic-imports-assert -Os --emit-module-names`;
  execFileSync(command, [...options.split(/\s+/), "-q", "main.wasm", "-o", "out.wasm"], { cwd, stdio: "pipe" });
  const bytes = fs.readFileSync(join(cwd, "out.wasm"));
  assert.ok(bytes.length < input.length / 2);
  await assertProgramRuns(cwd, bytes);
  const moduleName = getCustomSection(bytes, "name");
  assert.deepEqual(moduleName, getCustomSection(input, "name").subarray(0, moduleName.length));
});
