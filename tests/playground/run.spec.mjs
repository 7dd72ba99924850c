import { expect } from "@playwright/test";
import { parseCommandLine } from "../../web/playground/src/views/arguments.ts";
import { describeComparison } from "../../web/playground/src/views/call-comparison.ts";
import { callExport } from "../../web/playground/src/workers/call-export.ts";
import { assembleWat } from "../support/modules.mjs";
import { test } from "./support.mjs";

const wasiParameters = {
  args_get: "i32 i32",
  args_sizes_get: "i32 i32",
  clock_time_get: "i32 i64 i32",
  fd_read: "i32 i32 i32 i32",
  fd_write: "i32 i32 i32 i32",
  path_open: "i32 i32 i32 i32 i32 i64 i64 i32 i32",
  poll_oneoff: "i32 i32 i32 i32",
  random_get: "i32 i32",
  sock_shutdown: "i32 i32",
};

/** Returns a WASI module with `fields`. Its `$write(descriptor, address, length)` uses the addresses 0 to 11. */
const formatWasiModule = (fields, namespace = "wasi_snapshot_preview1") => `(module
  ${Object.entries(wasiParameters)
    .map(([name, params]) => `(import "${namespace}" "${name}" (func $${name} (param ${params}) (result i32)))`)
    .join("\n")}
  (import "${namespace}" "proc_exit" (func $proc_exit (param i32)))
  (memory (export "memory") 1)
  (func $write (param i32 i32 i32)
    (i32.store (i32.const 0) (local.get 1)) (i32.store (i32.const 4) (local.get 2))
    (drop (call $fd_write (local.get 0) (i32.const 0) (i32.const 1) (i32.const 8))))
  ${fields})`;

const formatWrite = (descriptor, address, length) =>
  `(call $write (i32.const ${descriptor}) (i32.const ${address}) (i32.const ${length}))`;

/** Runs `body` as the `_start` of a WASI module in Node, with `data` at address 100. */
async function runCommand(body, { data = "", results = "", namespace } = {}) {
  const fields = `(data (i32.const 100) "${data}") (func (export "_start") (result ${results}) ${body})`;
  const bytes = await assembleWat(formatWasiModule(fields, namespace));
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(bytes));
  return callExport(bytes, { imports, name: "_start", args: [], argv: ["test"], stdin: "" }, () => {});
}

const getVerdict = (...args) => describeComparison(...args).verdict;

test("clocks and random bytes are equal in every run", async () => {
  const body = `(drop (call $random_get (i32.const 16) (i32.const 16)))
    (drop (call $clock_time_get (i32.const 0) (i64.const 0) (i32.const 32)))
    (drop (call $clock_time_get (i32.const 0) (i64.const 0) (i32.const 40)))
    (i64.load (i32.const 32)) (i64.load (i32.const 40)) (i64.ne (i64.load (i32.const 16)) (i64.load (i32.const 24)))`;
  const [first, second] = await Promise.all([0, 1].map(() => runCommand(body, { results: "i64 i64 i32" })));
  expect(first.text).toBe("1735689600001000000, 1735689600002000000, 1");
  expect(getVerdict(first, second)).toBe(
    "Both versions agree on the result, 3 calls to imports, and the memory “memory”.",
  );
});

test("poll_oneoff advances the clock to the earliest relative or absolute deadline", async () => {
  const hour = 3_600_000_000_000n;
  const formatSubscription = (address, userdata, timeout, flags) => `
    (i64.store (i32.const ${address}) (i64.const ${userdata})) (i32.store offset=16 (i32.const ${address}) (i32.const 1))
    (i64.store offset=24 (i32.const ${address}) (i64.const ${timeout}))
    (i32.store offset=40 (i32.const ${address}) (i32.const ${flags}))`;
  const poll = `(drop (call $poll_oneoff (i32.const 200) (i32.const 400) (i32.const 2) (i32.const 16)))
    (i32.load (i32.const 16)) (i64.load (i32.const 400))`;
  const body = `${formatSubscription(200, 7, 2n * hour, 0)} ${formatSubscription(248, 8, 3n * hour, 1)} ${poll} ${poll}
    (drop (call $clock_time_get (i32.const 1) (i64.const 0) (i32.const 32))) (i64.load (i32.const 32))`;
  const { text } = await runCommand(body, { results: "i32 i64 i32 i64 i64" });
  expect(text).toBe(`1, 7, 1, 8, ${3n * hour + 1_000_000n}`);
});

test("proc_exit ends the program even if a catch_all intercepts it", async () => {
  const result = await runCommand(
    `(block $caught (try_table (catch_all $caught) (call $proc_exit (i32.const 3)))) ${formatWrite(1, 100, 1)}`,
  );
  expect(result).toMatchObject({ completion: "exited", text: "3", callCount: 1 });
});

test("sockets return ENOSYS, and wasi_unstable can write", async () => {
  const { text } = await runCommand("(call $sock_shutdown (i32.const 0) (i32.const 0))", { results: "i32" });
  expect(text).toBe("52");
  const { streams } = await runCommand(formatWrite(1, 100, 2), { data: "hi", namespace: "wasi_unstable" });
  expect(streams.stdout.text).toBe("hi");
});

test("a character that spans two writes is decoded whole", async () => {
  const { streams } = await runCommand(formatWrite(1, 100, 1) + formatWrite(1, 101, 1), { data: "é" });
  expect(streams.stdout).toEqual({ text: "é", byteCount: 2 });
});

test("the comparison finds a difference in the exit code, a stream or a file", async () => {
  const createFile = `(drop (call $path_open (i32.const 3) (i32.const 0) (i32.const 100) (i32.const 1) (i32.const 1)
    (i64.const -1) (i64.const -1) (i32.const 0) (i32.const 16)))`;
  for (const [body, subject] of [
    ["(call $proc_exit (i32.load8_u (i32.const 102)))", "the exit code"],
    [formatWrite(1, 100, 3), "the standard output (first on line 2)"],
    [formatWrite(2, 100, 3), "the standard error (first on line 2)"],
    // The difference is beyond the retained text.
    [formatWrite(1, 200, 60_000).repeat(2) + formatWrite(1, 100, 3), "the standard output"],
    [createFile + formatWrite(4, 100, 3), "the files written"],
  ]) {
    const [before, after] = await Promise.all(["a\\nb", "a\\nc"].map((data) => runCommand(body, { data })));
    // The data also differs in the memory, which `hasChangedFrames` excludes.
    expect(getVerdict(before, after, { hasChangedFrames: true })).toBe(`The versions differ in ${subject}.`);
  }
});

test("addresses passed to WASI are excluded only if frames changed", async () => {
  const [before, after] = await Promise.all(
    [16, 32].map((address) => runCommand(`(drop (call $random_get (i32.const ${address}) (i32.const 4)))`)),
  );
  expect(getVerdict(before, after)).toBe("The versions differ in the calls to imports and the memory “memory”.");
  expect(describeComparison(before, after, { hasChangedFrames: true })).toEqual({
    verdict: "Both versions agree on the exit code and 1 call to imports.",
    caveats: [expect.stringContaining("excludes the memory “memory” and the arguments of WASI calls")],
  });
});

test("a command line is split as by a shell", () => {
  expect(parseCommandLine(` -n "two words" '' a\\ b $HOME `)).toEqual(["-n", "two words", "", "a b", "$HOME"]);
  expect(() => parseCommandLine('"open')).toThrow("expected a closing quote");
});

test("a WASI command gets its arguments and standard input, and shows its output and exit code", async ({
  playground,
}) => {
  const text = formatWasiModule(`(func (export "other"))
    (func (export "_start")
      (drop (call $args_sizes_get (i32.const 16) (i32.const 20))) (drop (call $args_get (i32.const 32) (i32.const 100)))
      (call $write (i32.const 2) (i32.const 100) (i32.load (i32.const 20)))
      (i32.store (i32.const 0) (i32.const 200)) (i32.store (i32.const 4) (i32.const 100))
      (drop (call $fd_read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8)))
      (call $write (i32.const 1) (i32.const 200) (i32.load (i32.const 8)))
      (call $proc_exit (i32.load (i32.const 16))))`);
  const { view } = playground;
  await playground.openFile("echo.wasm", await assembleWat(text));
  await playground.enableJavaScriptRun();
  await view.getByLabel("Command-line arguments").fill('-n "größer als"');
  await view.getByLabel("Standard input").fill("<b>one</b>\ntwo");
  await view.getByRole("button", { name: "Run all three" }).click();
  await expect(view.getByText("Exited with code 3")).toHaveCount(3);
  const getTexts = (label) => view.locator("details", { hasText: label }).locator("pre").allTextContents();
  expect(await getTexts("Standard output")).toEqual(Array(3).fill("<b>one</b>\ntwo"));
  expect(await getTexts("Standard error")).toEqual(Array(3).fill("echo.wasm\0-n\0größer als\0"));
  await expect(
    view.getByText(
      "agree on the exit code, the standard output, the standard error, 6 calls to imports, and the memory",
    ),
  ).toHaveCount(2);
});

test("Stop keeps the output, the import log and the keyboard focus", async ({ page, playground }) => {
  const text = formatWasiModule(`(data (i32.const 100) "started")
    (func (export "spin") ${formatWrite(1, 100, 7)} (loop (br 0)))
    (func (export "flood") (loop ${formatWrite(1, 100, 7)} (br 0)))`);
  const { view } = playground;
  const stopButton = view.getByRole("button", { name: "Stop" });
  await playground.openFile("endless.wasm", await assembleWat(text));
  await playground.callExport("spin");
  await expect(view.getByText("started")).toHaveCount(2);
  await stopButton.press("Enter");
  await page.keyboard.press("Enter");
  await expect(view.getByText("Stopped", { exact: true })).toHaveCount(2);
  await expect(stopButton).toBeFocused();
  await expect(view.locator("pre:visible")).toHaveText(
    Array(2).fill(["started", "wasi_snapshot_preview1.fd_write(1, 0, 1, 8)"]).flat(),
  );

  await playground.callExport("flood");
  await expect(view.getByText("Standard output; the first 100.0 kB are shown")).toHaveCount(2);
  await stopButton.click();
  await expect(view.getByText(/^At least [\d,]+ calls to imports; the first 1,000 are listed$/)).toHaveCount(2);
});

test("Run initializes once, clears an outdated result, and ignores dead stack bytes", async ({ page, playground }) => {
  const text = `(module (memory (export "memory") 1)
    (global $__stack_pointer (mut i32) (i32.const 1024)) (global $count (mut i32) (i32.const 0))
    (func (export "_initialize") (global.set $count (i32.add (global.get $count) (i32.const 1))))
    (func (export "add") (param i32) (result i32) (local $frame i32)
      (i32.store (local.tee $frame (i32.sub (global.get $__stack_pointer) (i32.const 16))) (local.get 0))
      (i32.add (i32.load (local.get $frame)) (global.get $count))))`;
  const { view } = playground;
  const results = view.getByRole("region", { name: "The call's results" });
  await playground.openFile("reactor.wasm", await assembleWat(text));
  await playground.callExport("add", "41");
  await expect(view.getByText("Returned 42")).toHaveCount(2);
  await expect(results).toContainText("Both versions agree on the result and the memory “memory”.");
  await view.getByLabel("Argument 1").fill("5");
  await expect(results).toHaveCount(0);

  await playground.expandGroup("Assumptions");
  await page.getByLabel("Private stack").check();
  await playground.waitForStatus();
  await playground.callExport("add", "41");
  await expect(results).toContainText("Both versions agree on the result. The comparison excludes the memory “memory”");
  await view.getByLabel("Also run as JavaScript").check();
  await expect(results).toHaveCount(0);
});
