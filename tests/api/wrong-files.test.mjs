import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { preview1AdapterCommandPath, preview1AdapterReactorPath } from "@bytecodealliance/jco";
import { importInstalled, root } from "../support/installed.mjs";
import * as modules from "../support/modules.mjs";
import { Random } from "../support/random.mjs";

const { optimize } = await importInstalled("wasm-whittle");
const validModule = await modules.createAnswerModule(1);
const encodeText = (string, encoding) => Buffer.from(string, encoding);

const cases = {
  "an empty file": [encodeText(""), /is empty/],
  "an error page": [encodeText("\n  <!DOCTYPE html><title>404</title>"), /HTML page/],
  "an error from object storage": [encodeText('<?xml version="1.0"?><Error/>'), /XML/],
  gzip: [gzipSync(validModule), /gzip/],
  "the text format": [encodeText("(module)"), /text format/],
  "the text format with a BOM, a comment and CRLF": [encodeText("\uFEFF\r\n;; hello\r\n(module)"), /text format/],
  "the text format in UTF-16": [encodeText("\uFEFF(module)", "utf16le"), /text format/],
  "a Git LFS pointer": [
    encodeText("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"),
    /git lfs pull/,
  ],
  base64: [encodeText(Buffer.from(validModule).toString("base64")), /base64/],
  "anything else": [encodeText("GIF89a"), /not WebAssembly/],
  "a module that awaits wasm-bindgen": [
    modules.appendCustomSection(validModule, "__wasm_bindgen_unstable"),
    /wasm-bindgen.*wasm-opt = false/,
  ],
  "the same without its section": [
    await modules.assembleWat('(module (import "__wbindgen_placeholder__" "__wbindgen_describe" (func (param i32))))'),
    /wasm-bindgen/,
  ],
  "the WASI preview 1 adapter for commands": [readFileSync(preview1AdapterCommandPath()), /component adapter/],
  "the one for reactors": [readFileSync(preview1AdapterReactorPath()), /component adapter/],
};

for (const [name, [bytes, message]] of Object.entries(cases))
  test(`identifies ${name}`, () =>
    assert.rejects(optimize(bytes), { name: "WhittleError", code: "wrong-file", message }));

test("identifies a relocatable object", async () => {
  const object = readFileSync(modules.compileC("bounds.c", "-c", "-fno-lto"));
  await assert.rejects(optimize(object), { code: "wrong-file", message: /relocatable object/ });
});

test("reports a truncated file, at any offset in a section", async () => {
  for (const length of [1, 4, 7, 9, 11, validModule.length - 1])
    await assert.rejects(optimize(validModule.subarray(0, length)), { code: "malformed", message: /truncated/ });
});

test("identifies an unsupported proposal", async () => {
  await assert.rejects(optimize(await modules.createUnsupportedModule()), {
    code: "unsupported",
    message: /stack.switching/i,
  });
});

test("accepts wasm-bindgen's finished output for Node, which keeps the placeholder's name", async () => {
  const finished = readFileSync(join(modules.getWasmPackDirectory("node"), "brotli_wasm_bg.wasm"));
  assert.ok(finished.includes("__wbindgen_placeholder__"));
  assert.ok(WebAssembly.validate((await optimize(finished, { level: "O0" })).bytes));
});

test("accepts an adapter that has been linked, which keeps its import", async () => {
  const linked = readFileSync(join(root, "node_modules/@bytecodealliance/jco-transpile/vendor/wasm-tools.core2.wasm"));
  assert.ok(linked.includes("__main_module__"));
  assert.ok(WebAssembly.validate((await optimize(linked)).bytes));
});

test("rejects a file over the size limit", async () => {
  await assert.rejects(optimize(new Uint8Array(2 ** 30 + 1)), { code: "limit", message: /the limit is 1073741824/ });
});

test("agrees with V8 on thousands of corrupted copies of real modules", async () => {
  const random = new Random(1);
  const mutators = [
    (bytes, offset) => bytes.with(offset, random.nextIntegerBelow(256)),
    (bytes, offset) => bytes.with(offset, bytes[offset] ^ (1 << random.nextIntegerBelow(8))),
    (bytes, offset) => bytes.with(offset, bytes[random.nextIntegerBelow(bytes.length)]),
    (bytes, offset) => bytes.slice().copyWithin(offset, offset + 1, offset + 2 + random.nextIntegerBelow(8)),
  ];
  const verdicts = { true: 0, false: 0 };
  for (const source of ["bounds.c", "library.c"]) {
    const original = new Uint8Array(readFileSync(modules.compileC(source)));
    for (let round = 0; round < 2000; round++) {
      const offset = random.nextIntegerBelow(original.length);
      const corrupted = mutators[round % mutators.length](original, offset);
      const { bytes, error } = await optimize(corrupted, { level: "O0" }).catch((rejection) => ({ error: rejection }));
      const isValid = WebAssembly.validate(corrupted);
      const label = `${source}, round ${round}, offset ${offset}: ${error?.message ?? "accepted"}`;
      assert.equal(error === undefined, isValid, label);
      assert.ok(isValid ? WebAssembly.validate(bytes) : error.code !== "internal", label);
      verdicts[isValid]++;
    }
  }
  assert.ok(verdicts.true > 400 && verdicts.false > 400);
});
