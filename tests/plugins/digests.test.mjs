// Tests the search for module digests through the command. The plugins share its implementation.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { hash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { computeIntegrity } from "../support/apps.mjs";
import { command, createDirectory } from "../support/installed.mjs";
import { appendCustomSection, createAnswerModule } from "../support/modules.mjs";

const baseModule = await createAnswerModule(1);
const createModules = (count) =>
  Array.from({ length: count }, (_, index) => appendCustomSection(baseModule, `id${index}`));
const toSiteFiles = (modules) => Object.fromEntries(modules.map((bytes, index) => [`site/${index}.wasm`, bytes]));

/** Optimizes `cwd`/site, and returns the indices of the pinned modules with the command's output. */
function optimizeSite(cwd, nodeOptions = []) {
  const args = [...nodeOptions, command, "site", "--out-dir", "out", "-O0"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  const pinned = [...stderr.matchAll(/(\d+)\.wasm: left as it is: .* holds a digest/g)].map((match) => +match[1]);
  return { pinned: pinned.sort((left, right) => left - right), stdout, stderr };
}

test("a digest is found at every offset across the boundary of two chunks", () => {
  const modules = createModules(120);
  const encoders = [
    (bytes) => hash("md5", bytes, "base64"),
    (bytes) => hash("sha512", bytes, "base64").replaceAll("+", "\\\\u002B").replaceAll("/", "&#47;"),
    (bytes) => JSON.stringify([...hash("sha256", bytes, "buffer")], null, 1),
  ];
  const files = toSiteFiles(modules);
  for (const [index, bytes] of modules.entries()) {
    const text = "x".repeat(2 ** 16 - Math.floor(index / 3)) + encoders[index % 3](bytes);
    files[`site/${index}.txt`] = index % 2 ? text : Buffer.from(`\uFEFF${text}`, "utf16le");
  }
  assert.deepEqual(optimizeSite(createDirectory(files)).pinned, [...modules.keys()]);
});

test("the number of character comparisons does not grow with the number of modules", () => {
  const counter = `let characterCount = 0;
    for (const name of ["includes", "indexOf", "startsWith"]) {
      const original = String.prototype[name];
      String.prototype[name] = function (substring, ...rest) {
        if (this.length > 10_000) characterCount += name === "startsWith" ? substring.length : this.length;
        return original.call(this, substring, ...rest);
      };
    }
    process.on("exit", () => console.log(characterCount));`;
  const text = Array.from({ length: 10_000 }, (_, index) => hash("sha256", String(index))).join();
  const [smallCount, largeCount] = [20, 200].map((moduleCount) => {
    const modules = createModules(moduleCount);
    const files = {
      ...toSiteFiles(modules),
      "site/app.js": text + computeIntegrity(modules[7]),
      "counter.js": counter,
    };
    const { pinned, stdout } = optimizeSite(createDirectory(files), ["--import", "./counter.js"]);
    assert.deepEqual(pinned, [7]);
    return Number.parseInt(stdout.trim().split("\n").at(-1), 10);
  });
  assert.ok(smallCount > 0 && largeCount <= 2 * smallCount, `${smallCount}, ${largeCount}`);
});

test("a file that exceeds the maximum string length is searched to its end", () => {
  const modules = createModules(2);
  const cwd = createDirectory({ ...toSiteFiles(modules), "site/data.csv": "1,2\n".repeat(1000) + "\\".repeat(1e6) });
  fs.truncateSync(join(cwd, "site/data.csv"), 600e6);
  fs.appendFileSync(join(cwd, "site/data.csv"), computeIntegrity(modules[1]));
  assert.deepEqual(optimizeSite(cwd).pinned, [1]);
});

test("the search follows links, skips cycles and node_modules, and warns of an unreadable file", () => {
  const modules = createModules(4);
  const cwd = createDirectory({
    ...toSiteFiles(modules),
    "site/node_modules/a/index.js": computeIntegrity(modules[0]),
    "site/.vite/manifest.json": computeIntegrity(modules[1]),
    "linked/pin.txt": computeIntegrity(modules[2]),
    "outside.txt": computeIntegrity(modules[3]),
  });
  const targets = { parent: "..", self: "self", missing: "absent", linked: "../linked", unreadable: "x".repeat(300) };
  for (const [name, target] of Object.entries(targets)) fs.symlinkSync(target, join(cwd, "site", name));
  fs.symlinkSync("../site", join(cwd, "linked/back"));
  const { pinned, stderr } = optimizeSite(cwd);
  assert.deepEqual(pinned, [1, 2]);
  assert.deepEqual(stderr.match(/warning: \S+ was not searched/g), ["warning: site/unreadable was not searched"]);
});
