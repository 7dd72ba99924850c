// Compares each file test's snapshot with its input under the fuzzer's host, so that a wrong output cannot be accepted.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "node:test";
import { parse } from "@bytecodealliance/jco";
import { observeRun } from "../support/fuzzer/node-engine.mjs";

const SEED_COUNT = 8;
const directory = join(import.meta.dirname, "cases");

for (const file of readdirSync(directory, { recursive: true }).filter((name) => name.endsWith(".out.wat"))) {
  const texts = [file.replace(/\.out\.wat$/, ".wat"), file].map((name) => readFileSync(join(directory, name), "utf8"));
  const { closedWorld } = JSON.parse(texts[0].match(/^;; policy: (.*)$/m)?.[1] ?? "{}");

  test(file, async () => {
    const [input, output] = await Promise.all(texts.map(async (text) => new WebAssembly.Module(await parse(text))));
    if (/^;; not run: /m.test(texts[0])) return;
    for (let seed = 1; seed <= SEED_COUNT; seed++) {
      const observeModule = (module) =>
        observeRun(module, WebAssembly.Module.imports(input), { seed, closedWorld, timeout: 5000 });
      const expected = observeModule(input);
      assert.doesNotMatch(expected.events[0], /^instantiate throws (Link|Type)Error/);
      assert.deepEqual(observeModule(output), expected, `seed ${seed}`);
    }
  });
}
