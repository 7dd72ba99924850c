import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, createDirectory, importInstalled, root } from "../support/installed.mjs";
import {
  appendCustomSection,
  createAnswerModule,
  getCustomSection,
  instantiateExports,
  readLargeModule,
} from "../support/modules.mjs";

const { optimize } = await importInstalled("wasm-whittle");
const input = appendCustomSection(
  appendCustomSection(await createAnswerModule(42), ".debug_info", "x"),
  "producers",
  [0],
);

const onLinux = { skip: process.platform !== "linux" };

/** Creates a directory with in.wasm and `files`, and returns a function that runs the command in it. */
function setUpWorkspace(files = {}) {
  const cwd = createDirectory({ "in.wasm": input, ...files });
  const runWhittle = (args, options) => {
    const { status, stdout, stderr } = spawnSync(command, Array.isArray(args) ? args : args.split(" "), {
      cwd,
      ...options,
    });
    return { status, stdout, stderr: String(stderr) };
  };
  return { cwd, runWhittle, readFile: (name) => new Uint8Array(fs.readFileSync(join(cwd, name))) };
}

function assertCommandFails({ status, stderr }, expectedStatus, message) {
  assert.match(stderr, message);
  assert.equal(status, expectedStatus);
}

test("each option maps to a policy", async () => {
  const { runWhittle, readFile } = setUpWorkspace({
    "policy.json": '\uFEFF{\r\n"level": "O0",\r\n"debug": "names"}\r\n',
  });
  const cases = {
    "-O": { level: "Os" },
    "-O4 --enable-simd --disable-gc --mvp-features -all --all-features": { level: "O3" },
    "-Oz -O0": { level: "O0" },
    "-O1 -g --strip-dwarf --strip-producers": { level: "O1", debug: "names", stripSections: ["producers"] },
    "--strip-debug --debuginfo": {},
    "-tnh --closed-world --private-stack --converge --full-report": {
      trapsNeverHappen: true,
      closedWorld: true,
      privateStack: true,
      converge: true,
      report: "full",
    },
    "--keep-exports=answer --facts hints": { keepExports: ["answer"], facts: "hints" },
    "--keep-exports answer,memory": { keepExports: ["answer", "memory"] },
    "-Oz --policy policy.json": { level: "Oz", debug: "names" },
    '--policy {"level":"O0"}': { level: "O0" },
  };
  for (const [options, policy] of Object.entries(cases)) {
    const { status, stderr } = runWhittle(`--report report.json ${options} in.wasm -o out.wasm`);
    assert.equal(status, 0, stderr);
    const { sizes, ...report } = JSON.parse(Buffer.from(readFile("report.json")));
    assert.equal(sizes.output.raw, report.outputSize);
    assert.deepEqual({ bytes: readFile("out.wasm"), report }, await optimize(input, policy), options);
  }
});

test("reads the standard input and writes the standard output", () => {
  const { runWhittle } = setUpWorkspace();
  for (const args of ["- -o -", "-Oz", "in.wasm -o -"])
    assert.equal(instantiateExports(runWhittle(args, { input }).stdout).answer(), 42);
  const { stdout } = runWhittle("-O0", { input: readLargeModule(), maxBuffer: 2 ** 24 });
  assert.ok(stdout.length > 500_000 && WebAssembly.validate(stdout));
});

test("prints a size summary, compressed sizes on request, and nothing when quiet", () => {
  const { runWhittle, readFile } = setUpWorkspace();
  const { stderr } = runWhittle("in.wasm -o out.wasm --summary");
  assert.ok(stderr.startsWith(`in.wasm: ${input.length} → ${readFile("out.wasm").length} bytes (-`), stderr);
  assert.match(stderr, /\n {2}gzip +\d+ → \d+ bytes.*\n {2}brotli \d+ → \d+ bytes/);
  assert.equal(runWhittle("in.wasm -o out.wasm -q").stderr, "");
});

test("on a terminal it shows progress, and does not print a binary module", onLinux, () => {
  const { cwd } = setUpWorkspace();
  const runOnTerminal = (args) =>
    String(spawnSync("script", ["-qc", `"${command}" ${args}`, "/dev/null"], { cwd }).stdout);
  assert.match(runOnTerminal("in.wasm -o out.wasm"), /\[#+\] 100%.*gzip.*brotli/s);
  assert.match(runOnTerminal("in.wasm -o -"), /not written to a terminal/);
});

test("-g keeps names, and warns of DWARF that it cannot use", () => {
  const { runWhittle, readFile } = setUpWorkspace();
  assert.match(runWhittle("in.wasm -g -o out.wasm").stderr, /warning: .*DWARF cannot be used/);
  assert.ok(getCustomSection(readFile("out.wasm"), "name").includes("answer"));
  assert.doesNotMatch(runWhittle("in.wasm -g --strip-dwarf -o out.wasm").stderr, /warning/);
});

test("an in-place write preserves the file mode and a link to the file", () => {
  const { cwd, runWhittle, readFile } = setUpWorkspace();
  fs.chmodSync(join(cwd, "in.wasm"), 0o750);
  fs.symlinkSync("in.wasm", join(cwd, "the link.wasm"));
  assert.equal(runWhittle(["the link.wasm", "-o", "the link.wasm"]).status, 0);
  assert.ok(readFile("in.wasm").length < input.length);
  assert.equal(fs.statSync(join(cwd, "in.wasm")).mode & 0o777, 0o750);
  assert.deepEqual(fs.readdirSync(cwd).sort(), ["in.wasm", "the link.wasm"]);
});

test("a failure changes no file", () => {
  const { cwd, runWhittle, readFile } = setUpWorkspace({ "bad.wasm": "<html>", "directory/file": "" });
  assertCommandFails(runWhittle("bad.wasm -o in.wasm"), 1, /^whittle: bad.wasm: the file is an HTML page/);
  assertCommandFails(runWhittle("in.wasm -o in.wasm --report directory"), 3, /cannot write directory/);
  assertCommandFails(runWhittle("in.wasm -o out.wasm --report ./in.wasm"), 2, /both the module and the report/);
  assert.deepEqual(readFile("in.wasm"), input);
  assert.deepEqual(fs.readdirSync(cwd).sort(), ["bad.wasm", "directory", "in.wasm"]);
});

const runInShell = (cwd, line) => spawnSync("sh", ["-c", line, command], { cwd, encoding: "utf8" });

test("a full disk is an error for every kind of output", onLinux, () => {
  const { cwd, readFile } = setUpWorkspace({ "in.wasm": readLargeModule(), "facts.json": "null" });
  // Under `ulimit -f`, as on a full disk, the first write is partial and only the second write fails.
  const runWithSizeLimit = (args) => runInShell(cwd, `ulimit -f 1; "$0" ${args}`);
  for (const args of ["-O0 < in.wasm", "inspect in.wasm --json", "write-facts in.wasm facts.json -o -", "--help"])
    assertCommandFails(
      runWithSizeLimit(`${args} > cut`),
      3,
      /^whittle: cannot write the standard output: file too large\n$/,
    );
  for (const args of ["-O0 in.wasm", "write-facts in.wasm facts.json"])
    assertCommandFails(runWithSizeLimit(`${args} -o in.wasm`), 3, /^whittle: cannot write in.wasm: file too large\n$/);
  for (const args of ["read-facts in.wasm", "--version"])
    assertCommandFails(runInShell(cwd, `"$0" ${args} > /dev/full`), 3, /the standard output: no space left/);
  assert.ok(readLargeModule().equals(readFile("in.wasm")));
  assert.deepEqual(fs.readdirSync(cwd).sort(), ["cut", "facts.json", "in.wasm"]);
});

test("a stream that fails changes no file", onLinux, () => {
  const { cwd, readFile } = setUpWorkspace();
  for (const report of ["- > /dev/full", "/dev/full"])
    assertCommandFails(runInShell(cwd, `"$0" in.wasm -o in.wasm --report ${report}`), 3, /no space left/);
  assert.deepEqual(readFile("in.wasm"), input);
  assert.deepEqual(fs.readdirSync(cwd), ["in.wasm"]);
});

test("the standard output may be a file that is appended to", onLinux, () => {
  const { cwd, readFile } = setUpWorkspace();
  runInShell(cwd, '{ echo first; "$0" --version; echo last; } > log; "$0" < in.wasm -Oz > out.wasm');
  assert.match(String(Buffer.from(readFile("log"))), /^first\nwhittle \S+\nlast\n$/);
  assert.equal(instantiateExports(readFile("out.wasm")).answer(), 42);
});

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  test(`${signal} in the middle of writing changes no file and leaves no temporary file`, onLinux, async () => {
    const { cwd, readFile } = setUpWorkspace();
    // The pipe has no reader, so the command blocks after writing the module's temporary file.
    spawnSync("mkfifo", ["pipe"], { cwd });
    const watcher = fs.watch(cwd);
    const child = spawn(command, ["in.wasm", "-o", "in.wasm", "--report", "pipe"], { cwd });
    await once(watcher, "change");
    watcher.close();
    child.kill(signal);
    assert.deepEqual(await once(child, "exit"), [null, signal]);
    assert.deepEqual(readFile("in.wasm"), input);
    assert.deepEqual(fs.readdirSync(cwd).sort(), ["in.wasm", "pipe"]);
  });
}

test("an unknown option gets no suggestion that is dissimilar, or that enables an assumption", () => {
  const { runWhittle } = setUpWorkspace();
  const dissimilar = ["--translate-to-java", "--asyncfy", "--dcee", "-x", "-O5"];
  for (const option of [...dissimilar, "--closed-wrld", "-tnn", "--traps-never-hapen", "--private-stak", "--retian"])
    assert.equal(runWhittle(["in.wasm", option]).stderr, `whittle: unknown option ${option}. See whittle --help.\n`);
});

test("each usage error has its own message and exit code", () => {
  const { runWhittle } = setUpWorkspace();
  const cases = [
    ["in.wasm -o out.wasm --convrege", 2, /unknown option --convrege; did you mean --converge\?/],
    ["inspect in.wasm --jsn", 2, /unknown option --jsn; did you mean --json\?/],
    ["in.wasm -o -Oz", 2, /-o needs a value/],
    ["in.wasm -o out.wasm --converge=no", 2, /takes no value/],
    [[], 2, /usage: whittle INPUT/],
    ["in.wasm", 2, /no output/],
    ["in.wasm out.wasm", 2, /expected one input/],
    ["in.wasm -o out.wasm --lower gc", 2, /one of "js", "sign-ext"/],
    ["in.wasm -o out.wasm --retain a", 2, /"retain" and "release"/],
    ["in.wasm -o out.wasm -osm out.map", 2, /needs --input-source-map/],
    ["missing.wasm -o out.wasm", 3, /cannot read missing.wasm: no such file or directory\n$/],
    ["in.wasm -o missing/out.wasm", 3, /cannot write missing\/out.wasm: no such file/],
    ["\x1b[2J.wasm -o out.wasm", 3, /cannot read \\u001b\[2J.wasm/],
  ];
  for (const [args, status, message] of cases) assertCommandFails(runWhittle(args), status, message);
});

test("--help and --version", () => {
  const { runWhittle } = setUpWorkspace();
  assert.match(String(runWhittle("--help").stdout), /^Usage: whittle INPUT -o OUTPUT.*-tnh, --traps-never-happen/s);
  const { version } = JSON.parse(fs.readFileSync(join(root, "package.json")));
  assert.equal(String(runWhittle("--version").stdout), `whittle ${version}\n`);
});

test("every other command has its own help", () => {
  const { runWhittle } = setUpWorkspace();
  for (const name of ["translate", "inspect", "why", "diff", "read-facts", "write-facts"])
    assert.match(String(runWhittle(`${name} --help`).stdout), new RegExp(`^Usage: whittle ${name} `));
});

test("translate explains why it rejects a target, and does not replace its input", () => {
  const { runWhittle } = setUpWorkspace();
  assertCommandFails(
    runWhittle("translate in.wasm -o out.mjs --target safari15"),
    2,
    /target do not apply to a translation/,
  );
  assertCommandFails(runWhittle("translate in.wasm -o in.wasm"), 2, /cannot be both the module and the output/);
  assert.equal(runWhittle(["translate", "in.wasm", "-o", "out.mjs", "--policy", '{"target":[]}']).status, 0);
});

test("a WAT file can be inspected", () => {
  const { runWhittle } = setUpWorkspace({
    "a.wat": '(module (func (export "f")))',
    "b.wat": "(module\n  (func (result i32)))",
  });
  assert.match(String(runWhittle("why a.wat f").stdout), /export "f"/);
  assertCommandFails(runWhittle("inspect b.wat"), 1, /b\.wat:2:\d+: /);
});

test("the native command produces the same bytes and the same report", async () => {
  const { cwd, readFile } = setUpWorkspace({ "in.wasm": readLargeModule() });
  for (const level of ["O3", "Os", "Oz"]) {
    const args = [`-${level}`, "--policy", '{"debug":"names"}', "--report", "report.json", "in.wasm", "-o", "out.wasm"];
    assert.equal(spawnSync(join(root, "build/native/whittle"), args, { cwd }).status, 0);
    const { bytes, report } = await optimize(readLargeModule(), { level, debug: "names" });
    assert.equal(Buffer.compare(readFile("out.wasm"), bytes), 0);
    assert.deepEqual(JSON.parse(Buffer.from(readFile("report.json"))), report);
  }
});
