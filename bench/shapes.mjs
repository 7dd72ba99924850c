// Generators of pathological modules. `generateFields(n)` returns the module fields as WAT. Each module may import
// `host.next`, and exports `main`, both i32 -> i32. `size` is the default `n`; `10 * size` is within all implementation
// limits.

const repeatLines = (count, emitLine) => Array.from({ length: count }, (_, index) => emitLine(index)).join("\n");
const NEXT_IMPORT = '(import "host" "next" (func $next (param i32) (result i32)))';
const MEMORY = '(memory (export "memory") 64)';
const emitFunction = (name, body) => `(func ${name} (param $x i32) (result i32) ${body})`;
const emitMain = (body) => emitFunction('(export "main")', body);
const emitMix = (index) => `(local.set $x (i32.add (i32.rotl (local.get $x) (i32.const 5)) (i32.const ${index})))`;
const emitBitTest = (index) => `(i32.and (local.get $x) (i32.const ${1 << (index % 8)}))`;
const emitTable = (count) => `(table (export "table") funcref (elem ${repeatLines(count, (index) => `$f${index}`)}))`;
const INDIRECT_CALL = "(call_indirect (param i32) (result i32) (local.get $x) (i32.and (local.get $x) (i32.const 7)))";

/** Emits `n` nested blocks and a `br_table` on `selector`, with `emitCase(index)` after the end of each block. */
const emitSwitch = (n, selector, emitCase) =>
  `${"block ".repeat(n)} (br_table ${repeatLines(n, String)} ${selector}) ${repeatLines(n, (index) => `end ${emitCase(index)}`)}`;

const emitLocals = (n) => `(local ${"i32 ".repeat(n)})`;
const emitLocalWrite = (index) => `(local.set ${index + 1} (call $next (local.get $x)))`;
const emitLocalReads = (n) =>
  `(local.get $x) ${repeatLines(n, (index) => `(call $next (i32.xor (local.get ${index + 1})))`)}`;
const emitBranchIfEqual = (label, value) =>
  `(br_if ${label} (i32.eq (call $next (local.get $x)) (i32.const ${value})))`;

export const SHAPES = {
  "nested ifs": {
    size: 5000,
    generateFields: (n) =>
      emitMain(
        `${repeatLines(n, (index) => `${emitMix(index)} ${emitBitTest(index)} if`)} ${repeatLines(n, (index) => `${emitMix(index)} end`)} (local.get $x)`,
      ),
  },
  "nested loops": {
    size: 1000,
    generateFields: (n) =>
      emitMain(`${repeatLines(n, (index) => `loop ${emitMix(index)}`)}
        ${repeatLines(n, (index) => `(br_if 0 (i32.eq (local.get $x) (i32.const ${-index}))) end`)} (local.get $x)`),
  },
  "nested try": {
    size: 1000,
    generateFields: (n) =>
      NEXT_IMPORT +
      emitMain(`${repeatLines(n, () => "block try_table (catch_all 0) (local.set $x (call $next (local.get $x)))")}
        ${repeatLines(n, (index) => `end ${emitMix(index)} end`)} (local.get $x)`),
  },
  "live locals": {
    size: 4000,
    generateFields: (n) =>
      NEXT_IMPORT +
      emitMain(`${emitLocals(n)} ${repeatLines(n, (index) => `(local.set ${index + 1} (call $next (local.get ${index})))`)}
        ${emitLocalReads(n)}`),
  },
  "locals live across branches": {
    size: 2000,
    generateFields: (n) =>
      NEXT_IMPORT +
      emitMain(`${emitLocals(n)}
        ${repeatLines(n, (index) => `(if ${emitBitTest(index)} (then (local.set ${index + 1} (local.tee $x (call $next (local.get $x))))))`)}
        ${emitLocalReads(n)}`),
  },
  "a local for each case of a br_table": {
    size: 3000,
    generateFields: (n) =>
      NEXT_IMPORT +
      emitMain(
        `${emitLocals(n)} block $done ${emitSwitch(n, "(local.get $x)", (index) => `${emitLocalWrite(index)} (br $done)`)} end ${emitLocalReads(n)}`,
      ),
  },
  "a local for each level of nesting": {
    size: 2000,
    generateFields: (n) =>
      NEXT_IMPORT +
      emitMain(`${emitLocals(n)} ${repeatLines(n, (index) => `(call $next (local.get $x)) if ${emitLocalWrite(index)} ${emitLocalWrite(index >> 1)} ${emitLocalWrite(index)}`)}
        ${repeatLines(n, (index) => `${emitMix(index)} end`)} ${emitLocalReads(n)}`),
  },
  "exits from nested loops": {
    size: 2000,
    generateFields: (n) =>
      NEXT_IMPORT +
      emitMain(`${repeatLines(n, (index) => `block loop ${emitMix(index)}`)} ${repeatLines(2 * n, (label) => emitBranchIfEqual(label, label))}
        ${repeatLines(n, (index) => `end end ${emitMix(index)}`)} (local.get $x)`),
  },
  "exits from nested try": {
    size: 2000,
    generateFields: (n) =>
      NEXT_IMPORT +
      emitMain(`${"block ".repeat(n)} ${repeatLines(n, () => "try (drop (call $next (local.get $x)))")}
        ${repeatLines(n, (index) => emitBranchIfEqual(n + index, index))} ${repeatLines(n, (index) => `catch_all (return (i32.const ${index})) end`)}
        ${repeatLines(n, (index) => `end ${emitMix(index)}`)} (local.get $x)`),
  },
  "one huge block": {
    size: 10_000,
    generateFields: (n) => {
      const emitStep = (index) =>
        `(i32.store offset=${index * 4} (local.get $base) (i32.add (i32.load offset=${(index >> 1) * 4} (local.get $base)) (local.get $x))) ${emitMix(index)}`;
      return (
        MEMORY +
        emitMain(
          `(local $base i32) (local.set $base ${emitBitTest(2)}) ${repeatLines(n, emitStep)} (i32.load offset=400 (local.get $base))`,
        )
      );
    },
  },
  "one long expression": {
    size: 20_000,
    generateFields: (n) =>
      emitMain(`local.get $x ${repeatLines(n, (index) => `i32.const ${index | 1} i32.mul local.get $x i32.xor`)}`),
  },
  "one deep expression": {
    size: 2000,
    generateFields: (n) =>
      NEXT_IMPORT +
      emitMain(
        `${repeatLines(n, (index) => `(call $next (i32.const ${index}))`)} local.get $x ${repeatLines(n, (index) => (index % 2 ? "i32.sub" : "i32.xor"))}`,
      ),
  },
  "a huge br_table": {
    size: 5000,
    generateFields: (n) =>
      emitMain(
        `block $done ${emitSwitch(n, "(local.get $x)", (index) => `${emitMix(index)} (br $done)`)} end (local.get $x)`,
      ),
  },
  "a dispatch loop": {
    size: 3000,
    generateFields: (n) => {
      const emitJump = (index) =>
        `(local.set $state (i32.const ${Math.min(index + 2 + (index % 9), n - 1)})) (br $again)`;
      const emitCase = (index) =>
        index < n - 1 ? `${emitMix(index)} (if ${emitBitTest(index)} (then ${emitJump(index)}))` : "";
      return emitMain(
        `(local $state i32) (local.set $state (local.get $x)) loop $again ${emitSwitch(n, "(local.get $state)", emitCase)} end (local.get $x)`,
      );
    },
  },
  "a long call chain": {
    size: 3000,
    generateFields: (n) =>
      repeatLines(n, (index) =>
        emitFunction(`$f${index}`, `${emitMix(index)} (local.get $x) ${index + 1 < n ? `(call $f${index + 1})` : ""}`),
      ) + emitMain("(call $f0 (local.get $x))"),
  },
  "a large call cycle": {
    size: 3000,
    generateFields: (n) => {
      const emitCycleMember = (index) => `(func $f${index} (param $x i32) (param $unused i32) (result i32)
        (if (i32.le_s (local.get $x) (i32.const 0)) (then (return (i32.const ${index}))))
        (i32.xor (call $f${(index + 1) % n} (i32.sub (local.get $x) (i32.const 1)) (local.get $unused)) (local.get $x)))`;
      return repeatLines(n, emitCycleMember) + emitMain("(call $f0 (local.get $x) (local.get $x))");
    },
  },
  "many small functions": {
    size: 10_000,
    generateFields: (n) =>
      repeatLines(n, (index) => emitFunction(`$f${index}`, `(i32.xor (local.get $x) (i32.const ${index}))`)) +
      emitMain(`(local.get $x) ${repeatLines(n, (index) => `(i32.add (call $f${index} (local.get $x)))`)}`),
  },
  "many near-equal functions": {
    size: 10_000,
    generateFields: (n) =>
      NEXT_IMPORT +
      emitTable(n) +
      repeatLines(n, (index) =>
        emitFunction(
          `$f${index}`,
          `${emitMix(1)} ${emitMix(index)} (local.set $x (call $next (local.get $x))) ${emitMix(index % 7)} (local.get $x)`,
        ),
      ) +
      emitMain(INDIRECT_CALL),
  },
  "a large recursion group": {
    size: 5000,
    generateFields: (n) =>
      `(rec ${repeatLines(n, (index) => `(type $t${index} (sub (struct (field i32) (field (ref null $t${(index + 1) % n})))))`)})
      (global $kept (export "kept") (mut anyref) (ref.null any))` +
      emitMain(`(global.set $kept (struct.new $t5 (local.get $x) (ref.null none)))
        (local.get $x) ${repeatLines(n, (index) => `(i32.add (ref.test (ref $t${index}) (global.get $kept)))`)}`),
  },
  "many segments": {
    size: 9000,
    generateFields: (n) =>
      MEMORY +
      repeatLines(
        n,
        (index) => `(data (i32.const ${((index * 7919) % n) * 24}) "${index}${"\\00".repeat(index % 30)}x")`,
      ) +
      emitMain("(i32.load (local.get $x))"),
  },
};
