// Each site in a report must match the code, in real modules with and without names.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { assembleCase, makeCase } from "../support/fuzzer/cases.mjs";
import { MODES } from "../support/fuzzer/modes.mjs";
import { importInstalled, root } from "../support/installed.mjs";
import { assembleWat, readLargeModule } from "../support/modules.mjs";

const { disassemble, optimize } = await importInstalled("wasm-whittle");

const none = 0xffffffff;
const named = readFileSync(join(root, "web/playground/src/examples/maze.wasm"));
const stripped = (await optimize(named, { level: "O0" })).bytes;
const aggressivePolicy = { level: "Oz", outline: "all", converge: true };
const cases = {
  "C++ with names": [named, { level: "O2" }],
  "C++ with names, over several rounds": [named, aggressivePolicy],
  "C++ without names, over several rounds": [stripped, aggressivePolicy],
  "Rust without names": [readLargeModule(), { level: "Oz" }],
};

const identifier = String.raw`\$(?:"[^"]*"|[^\s()]+)`;
const parseCallees = (text) =>
  Array.from(text.matchAll(new RegExp(`\\bcall (${identifier}|\\d+)`, "g")), ([, callee]) => callee);
const parseLabel = (text) => text.replace(/^\$"?|"$/g, "");

/** Maps the offset of each instruction in the functions `indices` to its text and function index. */
async function indexInstructions(bytes, indices) {
  const instructions = new Map();
  for (const index of indices) {
    const { lines, offsets } = await disassemble(bytes, index);
    for (const [line, offset] of offsets.entries()) instructions.set(offset, { text: lines[line].trim(), index });
  }
  return instructions;
}

for (const [title, [input, policy]] of Object.entries(cases)) {
  const { report, debugCopy } = await optimize(input, { ...policy, report: "full", debugCopy: true });
  const { functions } = report;
  const before = await indexInstructions(
    input,
    [...functions.keys()].filter((id) => functions[id].inputOffset),
  );
  const after = await indexInstructions(
    debugCopy.bytes,
    functions.filter(({ outputSize }) => outputSize).map(({ outputIndex }) => outputIndex),
  );
  const sites = report.rewrites.flatMap(({ sites, ...rule }) => sites.map((site) => ({ ...rule, ...site })));
  const assertEverySite = (items, check) => {
    assert.ok(items.length > 0);
    for (const site of items) assert.ok(check(site), JSON.stringify(site));
  };

  describe(title, () => {
    test("every site shows a change, at an instruction of the input", () => {
      assertEverySite(sites, (site) => site.before !== site.after && !/%\d/.test(site.before + site.after));
      assertEverySite(sites, ({ offset, otherOffsets = [] }) =>
        [offset ?? [], otherOffsets].flat().every((siteOffset) => before.has(siteOffset)),
      );
    });

    test("a function has the same label in the site texts, the input and the output", () => {
      const labels = new Set(functions.map(({ label }) => label));
      assert.equal(labels.size, functions.length);
      // A later round may inline what an earlier one outlined.
      const isKnown = (callee) => labels.has(parseLabel(callee)) || /^\$outlined\./.test(callee);
      assertEverySite(sites, (site) => parseCallees(`${site.before} ${site.after}`).every(isKnown));
      assertEverySite([...before.values(), ...after.values()], ({ text }) =>
        parseCallees(text).every((callee) => labels.has(parseLabel(callee))),
      );
    });

    test("an inlining names the callee of the call that it marks", () => {
      const inlinings = sites.filter(
        ({ pass, otherFunction }) => pass === "inline" && functions[otherFunction]?.inputOffset,
      );
      assertEverySite(
        inlinings,
        (site) => parseLabel(parseCallees(site.before)[0]) === functions[site.otherFunction].label,
      );
      // The callee may have been merged into another, and an indirect call devirtualized.
      const isMergedInto = (id, other) => id === other || (id >= 0 && isMergedInto(functions[id].mergedInto, other));
      assertEverySite(
        inlinings.filter(({ offset }) => offset !== undefined),
        ({ offset, otherFunction }) => {
          const { text } = before.get(offset);
          if (!text.startsWith("call ")) return text.startsWith("call_indirect") || policy.converge;
          return isMergedInto(
            functions.findIndex(({ label }) => label === parseLabel(text.slice(5))),
            otherFunction,
          );
        },
      );
    });

    test("inlined code maps to the calls that were inlined", () => {
      const { origins, inlinedCalls, innermostCalls } = debugCopy;
      const inlined = new Set(sites.filter(({ pass }) => pass === "inline").map(({ offset }) => offset ?? none));
      const copies = [...innermostCalls.entries()].filter(([, call]) => call !== none);
      assertEverySite(copies, ([, call]) => inlined.has(inlinedCalls[2 * call]));
      // All other code originates in its own function, or in one that was merged into it.
      const notInlined = [...innermostCalls.keys()].filter(
        (entryIndex) => innermostCalls[entryIndex] === none && origins[2 * entryIndex + 1] !== none,
      );
      const isInOriginalFunction = (entryIndex) => {
        const [source, host] = [
          before.get(origins[2 * entryIndex + 1]).index,
          after.get(origins[2 * entryIndex]).index,
        ];
        return functions[source].outputIndex === host || functions[source].fate === "merged";
      };
      assertEverySite(notInlined, isInOriginalFunction);
    });

    test("a local is named by its index in the marked instruction", () => {
      const reads = sites.filter((site) => /^\(local\.get \d+\)$/.test(site.before));
      assertEverySite(reads, (site) => before.get(site.offset).text.replace("tee", "get") === site.before.slice(1, -1));
    });

    test("an outlining reports its sequence and its new function, and a merge its target", () => {
      const moved = sites.filter(({ pass }) => /^(merge-identical|merge-similar|outline)$/.test(pass));
      const listed = moved.filter(({ otherFunction }) => otherFunction !== undefined);
      if (policy.level !== "Oz") return assert.equal(listed.length, moved.length);
      assertEverySite(listed, (site) => site.after.includes(functions[site.otherFunction].label));
      assert.ok(listed.some(({ otherOffsets }) => otherOffsets?.length > 2));
    });
  });
}

test("the sites of generated modules, with GC and exceptions, show a change at an instruction of the input", async () => {
  for (let seed = 0; seed < 40; seed++) {
    const generated = makeCase(seed, { passIds: [], mode: MODES.plain });
    const input = await assembleCase(generated);
    const policy = { ...generated.policy, disable: ["size-guard"] };
    const { bytes, report } = await optimize(input, { ...policy, report: "full", debugCopy: true });
    assert.deepEqual(bytes, (await optimize(input, policy)).bytes, `seed ${seed}`);
    const { functions, rewrites, guards } = report;
    const instructions = await indexInstructions(
      input,
      [...functions.keys()].filter((id) => functions[id].inputOffset),
    );
    for (const site of [...rewrites.flatMap(({ sites }) => sites), ...guards]) {
      const hasValidOffset = site.offset === undefined || instructions.has(site.offset);
      assert.ok(
        hasValidOffset && (site.outcome || site.before !== site.after),
        `seed ${seed}: ${JSON.stringify(site)}`,
      );
    }
  }
});

test("a trace has an inline step only where a call was inlined", async () => {
  const { report } = await optimize(stripped, { report: "full" });
  const inlines = new Set(
    report.rewrites.filter(({ pass }) => pass === "inline").flatMap(({ sites }) => sites.map((site) => site.function)),
  );
  for (const [trace, { inputOffset }] of report.functions.entries()) {
    if (!inputOffset) continue;
    const { steps } = (await optimize(stripped, { trace })).report;
    assert.equal(
      steps.some(({ pass }) => pass === "inline"),
      inlines.has(trace),
      `function ${trace}`,
    );
    assert.ok(!steps.some(({ pass }) => pass === "order-indices" || pass === "match-locals"));
  }
});

test("a kept guard has a reason, and trapsNeverHappen has the reported effect", async () => {
  const input =
    await assembleWat(`(module (type $A (sub (struct (field i32)))) (type $B (sub $A (struct (field i32) (field i32))))
    (func (export "needless") (param (ref $A)) (result i32) (struct.get $A 0 (ref.cast (ref $B) (local.get 0))))
    (func (export "narrow") (param anyref) (result i32) (struct.get $A 0 (ref.cast (ref $B) (local.get 0))))
    (func (export "needed") (param anyref) (result (ref $B)) (ref.cast (ref $B) (local.get 0))))`);
  const getGuards = async (policy) =>
    (await optimize(input, { ...policy, report: "full" })).report.guards.sort((a, b) => a.function - b.function);
  const guards = await getGuards({ disable: ["size-guard"] });
  assert.deepEqual(
    guards.map((guard) => [guard.outcome, guard.checked, guard.ifTrapsNeverHappen]),
    [
      ["kept", "(ref $B)", "removed"],
      ["kept", "(ref $B)", "relaxed"],
      ["kept", "(ref $B)", undefined],
    ],
  );
  assert.match(guards[0].reason, /may trap/);
  assert.match(guards[2].reason, /uses need/);
  const relaxedGuards = await getGuards({ trapsNeverHappen: true, disable: ["size-guard"] });
  assert.deepEqual(
    relaxedGuards.map(({ outcome }) => outcome),
    ["removed", "relaxed", "kept"],
  );
});

test("a kept guard is listed once, regardless of the number of rounds", async () => {
  const globals = [0, 1, 2].map((index) => `(global $g${index} (mut i32) (i32.const 0))`).join("");
  const cast = "(param anyref) (result i32) (i31.get_u (ref.cast (ref i31) (local.get 0)))";
  const input = await assembleWat(`(module ${globals} (func (export "cast") ${cast})
    (func (export "chain") (result i32) (global.set $g2 (i32.mul (global.get $g1) (i32.const 7)))
      (global.set $g1 (i32.mul (global.get $g0) (i32.const 7))) (call $opaque) (global.get $g2))
    (func $opaque (export "opaque") (loop (br_if 0 (memory.grow (i32.const 0))))) (memory 0))`);
  const { report } = await optimize(input, { report: "full", converge: true });
  assert.deepEqual(
    report.guards.map((guard) => [guard.function, input[guard.offset]]),
    [[0, 0xfb]],
  );
});

test("a kept retain names the instruction that blocks its removal", async () => {
  const input =
    await assembleWat(`(module (import "rt" "retain" (func $retain (param i32))) (import "rt" "release" (func $release (param i32)))
    (import "host" "work" (func $work))
    (func (export "cancelled") (param i32) (call $retain (local.get 0)) (call $release (local.get 0)))
    (func (export "across") (param i32) (call $retain (local.get 0)) (call $work) (call $release (local.get 0)))
    (func (export "owning") (param i32) (call $retain (local.get 0))))`);
  const refCounts = { retain: "rt.retain", release: "rt.release" };
  const { retains } = (await optimize(input, { refCounts, report: "full" })).report;
  retains.sort((a, b) => a.function - b.function);
  assert.deepEqual(
    retains.map((retain) => [retain.function, retain.call, retain.obstacle]),
    [
      [4, "(call $retain (local.get 0))", "(call $work)"],
      [5, "(call $retain (local.get 0))", "(return)"],
    ],
  );
  assert.match(retains[0].reason, /A call before its release/);
  assert.match(retains[1].reason, /no release/);
});
