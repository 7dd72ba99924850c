// npm run lint [-- CHECK...]
import { execFile } from "node:child_process";
import { globSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { readOutput, root, runProgram, runSteps } from "./lib/process.ts";
import { runWorkflow } from "./lib/targets.ts";
import { useLinters, useToolchain } from "./lib/toolchain.ts";

const cppFiles = globSync("{core,web,tests}/**/*.{cpp,h}", { cwd: root, exclude: ["**/node_modules"] });

async function runClangTidy(): Promise<void> {
  runWorkflow("lint");
  const gccDirectory = dirname(readOutput("g++", "-print-libgcc-file-name"));
  const nativeFlags = ["-p", "build/lint", `--extra-arg=--gcc-install-dir=${gccDirectory}`];
  // The binding and the programs that tests compile to WebAssembly are not in the native build.
  const emscriptenFlags = readOutput("em++", "--cflags", "-fwasm-exceptions", "-sSHARED_MEMORY").split(/\s+/);
  const wasmFlags = ["--", "-std=c++23", "-Icore", ...emscriptenFlags];

  const queue = cppFiles.filter((file) => file.endsWith(".cpp"));
  const drainQueue = async () => {
    for (let file = queue.pop(); file; file = queue.pop()) {
      const flags = /^(web|tests\/optimizer)\//.test(file) ? wasmFlags : nativeFlags;
      await promisify(execFile)("clang-tidy", ["--quiet", file, ...flags], { cwd: root }).catch((failure) => {
        console.error(failure.stdout || failure.message);
        process.exitCode = 1;
      });
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, drainQueue));
}

function checkTypes(): void {
  for (const project of [".", "npm", "web/playground"]) runProgram("tsc", "--project", project, "--noEmit");
}

useToolchain();
useLinters();
await runSteps({
  format: () => runProgram("clang-format", "--dry-run", "--Werror", ...cppFiles),
  biome: () => runProgram("biome", "check", "--error-on-warnings"),
  types: checkTypes,
  tidy: runClangTidy,
});
