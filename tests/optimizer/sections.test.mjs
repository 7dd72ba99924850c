// A custom section that refers to the input's indices or offsets is rewritten or removed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "@bytecodealliance/jco";
import { optimize } from "../../npm/dist/index.js";
import { assembleFields, assertEqual, testSemanticsPreserved } from "../support/harness.mjs";

const STALE = ["binaryen.js.called", "binaryen.removable.if.unused", "llvm.func_attr.annotate.hot", "signature"];
const formatSum = (addend) => `(func (export "f") (result i32) (i32.add (i32.const 1) (i32.const ${addend})))`;
const readSections = (bytes, name) =>
  WebAssembly.Module.customSections(new WebAssembly.Module(bytes), name).map((section) => Buffer.from(section));

testSemanticsPreserved(
  "annotations and signatures are dropped and reported",
  `${formatSum(2)} ${STALE.map((name) => String.raw`(@custom "${name}" "\01\00")`).join("")}`,
  ({ start, bytes, report }) => {
    assertEqual(start().f(), 3);
    if (!report) return;
    assertEqual(
      STALE.flatMap((name) => readSections(bytes, name)),
      [],
    );
    assertEqual(
      report.droppedSections.map(({ name }) => name),
      STALE,
    );
  },
);

testSemanticsPreserved(
  "a linked module with relocations is accepted, and they are dropped",
  String.raw`${formatSum(2)} (memory (export "memory") 1) (@custom "linking" "\02") (@custom "reloc.CODE" "\03\00")`,
  ({ start, report }) => {
    assertEqual(start().f(), 3);
    if (report)
      assertEqual(
        report.droppedSections.map(({ name }) => name),
        ["linking", "reloc.CODE"],
      );
  },
);

test("an object file is rejected even if it has exports", async () => {
  await assert.rejects(optimize(await assembleFields(String.raw`${formatSum(2)} (@custom "linking" "\02")`)), {
    code: "wrong-file",
  });
  const input = await assembleFields(
    String.raw`(import "env" "__linear_memory" (memory 0)) ${formatSum(2)} (@custom "linking" "\02")`,
  );
  await assert.rejects(optimize(input), { code: "wrong-file" });
});

const OLD_ID = "0123456789abcdefghij";
async function getOutputBuildId(fields, policy) {
  const { bytes } = await optimize(
    await assembleFields(String.raw`${fields} (@custom "build_id" "\14${OLD_ID}")`),
    policy,
  );
  const [section] = readSections(bytes, "build_id");
  assertEqual([section[0], section.length], [OLD_ID.length, OLD_ID.length + 1]);
  return section.subarray(1).toString("latin1");
}

test("a build id is derived from the output, and is preserved only with unchanged code", async () => {
  const policy = { level: "Oz" };
  const ids = [OLD_ID, await getOutputBuildId(formatSum(2), policy), await getOutputBuildId(formatSum(3), policy)];
  assertEqual(new Set(ids).size, 3);
  assertEqual(await getOutputBuildId(`${formatSum(2)} (func)`, { ...policy, converge: true }), ids[1]);
  assertEqual(await getOutputBuildId(`${formatSum(2)} (@custom ".debug_info" "dwarf")`, { level: "O0" }), OLD_ID);
});

test("a component's own signature and id are dropped", async () => {
  const input = await parse(
    `(component (@custom "signature" "s") (core module ${formatSum(2)}) (@custom "build_id" "\\01i") (@custom "other" "o"))`,
  );
  const { bytes, report } = await optimize(input, { level: "Oz" });
  assertEqual(
    report.droppedSections.map(({ name }) => name),
    ["signature", "build_id"],
  );
  assertEqual(
    ["signature", "build_id", "other"].map((name) => Buffer.from(bytes).includes(name)),
    [false, false, true],
  );
});
