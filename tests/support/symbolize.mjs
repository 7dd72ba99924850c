// Captures trap stacks and symbolizes them, as a crash reporter would.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename } from "node:path";

/** Returns the file offsets of the frames of the trap in `call`, innermost first. */
export function captureTrapOffsets(bytes, call) {
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes));
  try {
    call(exports);
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError)) throw error;
    return [...error.stack.matchAll(/wasm-function\[\d+\]:(0x[0-9a-f]+)/g)].map(([, offset]) => Number(offset));
  }
  assert.fail(`expected a trap in ${call}`);
}

/** Returns the start and end offsets of the code section's payload. */
export function findCodeRange(bytes) {
  for (let offset = 8; ;) {
    const id = bytes[offset++];
    let size = 0;
    for (let shift = 0; shift === 0 || bytes[offset - 1] & 0x80; shift += 7) size |= (bytes[offset++] & 0x7f) << shift;
    if (id === 10) return [offset, offset + size];
    offset += size;
  }
}

/** Returns the frames of each of `stacks`, including inlined ones, innermost first. An unknown line is 0. */
export function symbolizeStacks(file, stacks) {
  const [start] = findCodeRange(readFileSync(file));
  const input = stacks.flatMap((offsets) => offsets.map((offset) => `${offset - start}\n`)).join("");
  // With linkage names, LLVM looks up the outermost frame in the name section by the wrong kind of address.
  const options = [`--obj=${file}`, "--functions=short", "--output-style=JSON"];
  const results = execFileSync("llvm-symbolizer", options, { input, encoding: "utf8" }).trim().split("\n");
  return stacks.map((offsets) =>
    results
      .splice(0, offsets.length)
      .flatMap((result) => JSON.parse(result).Symbol)
      .map(({ FunctionName, FileName, Line }) => ({ name: FunctionName, file: basename(FileName), line: Line })),
  );
}

export function assertDwarfIsValid(file) {
  const { status, stdout } = spawnSync("llvm-dwarfdump", ["--verify", file], { encoding: "utf8" });
  assert.doesNotMatch(stdout, /^(warning|error):/m);
  assert.equal(status, 0);
}

/** Asserts that the `frames` that have a line occur in `expectedFrames`, in order. */
export function assertFramesCorrectOrUnknown(frames, expectedFrames, label) {
  let next = 0;
  for (const { file, line } of frames.filter((frame) => frame.line)) {
    // A call to outlined code may have the same line as that code.
    next = expectedFrames.findIndex((frame, index) => index >= next && frame.file === file && frame.line === line);
    assert.ok(
      next >= 0,
      `${label}: ${file}:${line} is unexpected in ${JSON.stringify({ frames, truth: expectedFrames })}`,
    );
  }
}
