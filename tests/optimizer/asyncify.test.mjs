// Asyncify keeps its state in private globals, which the host changes through exports during a call.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { EMCC_FLAGS } from "../support/emcc.mjs";
import { assertEqual, forEachOutput, instantiateWithHost } from "../support/harness.mjs";

function buildAsyncifyModule(context) {
  const directory = mkdtempSync(join(tmpdir(), "whittle-asyncify-"));
  context.after(() => rmSync(directory, { recursive: true }));
  const output = join(directory, "asyncify.wasm");
  execFileSync("emcc", [join(import.meta.dirname, "asyncify.c"), ...EMCC_FLAGS, "-o", output], { stdio: "pipe" });
  // Equivalent to -sASYNCIFY, with options that the older Binaryen in conda-forge's Emscripten also supports.
  const wasmOpt = join(execFileSync("em-config", ["BINARYEN_ROOT"], { encoding: "utf8" }).trim(), "bin/wasm-opt");
  const features = ["--enable-bulk-memory", "--enable-sign-ext", "--enable-nontrapping-float-to-int"];
  const passes = ["--asyncify", "--pass-arg=asyncify-imports@host.pause", "-O1"];
  execFileSync(wasmOpt, [output, ...features, ...passes, "-o", output], { stdio: "pipe" });
  return readFileSync(output);
}

/** Calls the export `run` with `argument`. At each pause, Asyncify unwinds the stack and then rewinds it. */
function runWithPauses(bytes, argument) {
  let pauses = 0;
  let isRewinding = false;
  let isUnwinding = false;
  const handlePause = (value) => {
    isUnwinding = !isRewinding;
    if (isRewinding) exports.asyncify_stop_rewind();
    else exports.asyncify_start_unwind(saved);
    isRewinding = false;
    return isUnwinding ? -1 : value;
  };
  const exports = instantiateWithHost(bytes, { pause: handlePause });
  const saved = exports.memory.buffer.byteLength - 4096;
  new Int32Array(exports.memory.buffer, saved).set([saved + 8, saved + 4096]);
  for (;;) {
    const result = exports.run(argument);
    if (!isUnwinding) return { result, pauses };
    pauses++;
    exports.asyncify_stop_unwind();
    exports.asyncify_start_rewind(saved);
    isRewinding = true;
  }
}

test("an asyncify build unwinds and rewinds", async (context) => {
  await forEachOutput(buildAsyncifyModule(context), (bytes) =>
    assertEqual(runWithPauses(bytes, 6), { result: 8_055_025, pauses: 19 }),
  );
});
