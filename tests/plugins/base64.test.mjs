// Tests modules embedded in a script as bare base64, where the plugin cannot determine how they are used.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { crc32 } from "node:zlib";
import { buildApp, bundlers, optimizeToBuffer, readScripts, rebuildApp, runApp } from "../support/apps.mjs";
import { EMCC_FLAGS } from "../support/emcc.mjs";
import { createDirectory } from "../support/installed.mjs";
import { createAnswerModule } from "../support/modules.mjs";

const [one, two] = [Buffer.from(await createAnswerModule(1, 700)), Buffer.from(await createAnswerModule(2, 900))];
const toBase64 = (bytes) => bytes.toString("base64");
const formatAnswerScript = (text) => `console.log(new WebAssembly.Instance(new WebAssembly.Module(
  Uint8Array.from(atob(${text}), (letter) => letter.charCodeAt(0)))).exports.answer());`;
const formatEmbeddingScript = (bytes, rest = "") => `${rest}\n${formatAnswerScript(`"${toBase64(bytes)}"`)}`;
const shortHash = createHash("sha1").update(one).digest("hex").slice(0, 8);

for (const bundler of bundlers) {
  describe(bundler, () => {
    test("optimizes each module of a dependency that compiles them itself", async () => {
      const root = createDirectory({
        "node_modules/library/index.js": formatEmbeddingScript(one) + formatEmbeddingScript(two),
        "main.js": 'import "./node_modules/library/index.js";',
      });
      const { lines, warnings } = await buildApp(bundler, root);
      for (const bytes of [one, two]) assert.ok(readScripts(root).includes(toBase64(await optimizeToBuffer(bytes))));
      assert.equal(lines.filter((line) => /library\/index\.js: [\d,]+ → /.test(line)).length, 2);
      assert.deepEqual([runApp(root), warnings], ["1\n2", []]);
    });

    test("skips an ambiguous module with a reason, and include overrides every reason except an embedded length", async () => {
      const root = createDirectory({
        "hash.js": formatEmbeddingScript(one, `self.hash = "${shortHash}";`),
        "length.js": formatEmbeddingScript(two, `self.size = ${two.length};`),
        "only.js": `export default "${toBase64(Buffer.from(await createAnswerModule(3, 800)))}";`,
        "main.js": `import "./hash.js"; import "./length.js"; import text from "./only.js"; ${formatAnswerScript("text")}`,
      });
      const skipMessages = (await buildApp(bundler, root)).lines;
      assert.equal(skipMessages.length, 3);
      assert.match(skipMessages[0], /hash\.js: left as it is: the script holds a hash of it; .*"include"/);
      assert.match(skipMessages[1], /length\.js: left as it is: the script holds its length$/);
      assert.match(skipMessages[2], /only\.js: left as it is: another script uses it.*"include"/);
      assert.ok([one, two].every((bytes) => readScripts(root).includes(toBase64(bytes))));

      const { lines } = await rebuildApp(bundler, root, { include: /\.js$/ });
      assert.deepEqual(
        lines.map((line) => line.includes("→")),
        [true, false, true],
      );
      assert.ok(readScripts(root).includes(toBase64(await optimizeToBuffer(one))));
      assert.equal(runApp(root), "1\n2\n3");
    });
  });
}

test("a length or a hash is detected in other encodings, and an unusual string is skipped with a reason", async () => {
  const text = toBase64(one);
  const scripts = [
    [formatEmbeddingScript(one, `self.size = 0x${one.length.toString(16)};`), /holds its length/],
    [formatEmbeddingScript(one, `self.size = ${text.length};`), /holds its length/],
    [formatEmbeddingScript(one, `self.sum = ${crc32(one) | 0};`), /holds a hash/],
    [formatEmbeddingScript(one, 'self.check = (bytes) => crypto.subtle.digest("SHA-1", bytes);'), /may check a hash/],
    [formatAnswerScript(`"${text.slice(0, 400)}" + "${text.slice(400)}"`), /in pieces/],
    [formatAnswerScript(`["${text.slice(0, 400)}", "${text.slice(400)}"].join("")`), /left as it is: \w/],
  ];
  for (const [main, reason] of scripts) {
    const root = createDirectory({ "main.js": main });
    assert.match((await buildApp("esbuild", root)).lines.join(), reason);
    assert.equal(runApp(root), "1");
  }
});

test("modules that are skipped for one reason share a log line, and a string of raw bytes gets its own", async () => {
  const root = createDirectory({
    "data.js": `self.modules = ["${toBase64(one)}", "${toBase64(two)}"];`,
    "main.js": 'import "./data.js"; self.load = () => binaryDecode("\\0asm\\x01");',
  });
  const lines = (await buildApp("esbuild", root)).lines.toSorted();
  assert.equal(lines.length, 2);
  assert.match(lines[0], /^data\.js, each of 2 modules: left as it is: another script uses it/);
  assert.match(lines[1], /^main\.js: left as it is: it is a string of raw bytes/);
});

describe("Emscripten's SINGLE_FILE", () => {
  const cwd = createDirectory({ "a.c": "int answer(int n) { return n < 2 ? n : answer(n - 1) + answer(n - 2); }" });
  const flags = ["-sSINGLE_FILE", "-sENVIRONMENT=web", "-sEXPORTED_FUNCTIONS=_answer", "--profiling-funcs"];
  execFileSync("emcc", ["a.c", ...EMCC_FLAGS, ...flags, "-o", "a.mjs"], { cwd, stdio: "pipe" });
  const script = readFileSync(join(cwd, "a.mjs"), "utf8");
  const [original] = /AGFzbQ[\w+/=]+/.exec(script);
  for (const bundler of bundlers) {
    test(`${bundler}: is optimized, and runs`, async () => {
      const main = 'import load from "./a.mjs"; console.log((await load())._answer(10));';
      const root = createDirectory({ "a.mjs": script, "main.js": main });
      assert.match((await buildApp(bundler, root)).lines.join(), /a\.mjs: [\d,]+ → /);
      assert.ok(readScripts(root).includes(toBase64(await optimizeToBuffer(Buffer.from(original, "base64")))));
      assert.equal(runApp(root), "55");
    });
  }
});
