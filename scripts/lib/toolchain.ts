// Finds or installs the tools and the npm dependencies, and adds them to PATH. GCC, CMake and Node come from the
// system.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { exitWithError, findOnPath, prependToPath, readOutput, root, runProgram } from "./process.ts";

const minEmscriptenVersion = "4.0.9";
const toolchainPackages = [
  `emscripten=${minEmscriptenVersion}`,
  "catch2=3.16",
  "compiler-rt=21",
  "ninja=1",
  "nlohmann_json=3.12",
  "wabt=1.0.40",
];

/** Matches the programs to add to PATH. Dependencies, such as Node and a linker, must not shadow system programs. */
const exposedProgramPattern = /^(em|clang|llvm-|wasm|wat|ninja$|python3$|run-clang-tidy)/;

const condaClients = "a conda client (micromamba, mamba or conda)";

/**
 * Installs `packages` from conda-forge into a cached environment, and returns its prefix, or undefined if there is no
 * conda client. `PREFIX/exposed` has links to the programs that go on PATH.
 */
export function installCondaEnvironment(name: string, packages: string[]): string | undefined {
  const cacheDirectory = process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
  const digest = createHash("sha256").update(packages.join(" ")).digest("hex").slice(0, 8);
  const prefix = join(cacheDirectory, "whittle", `${name}-${digest}`);
  if (existsSync(join(prefix, "exposed"))) return prefix;

  // If the client is a shell function, only these variables contain the executable's path.
  const client = ["micromamba", "mamba", "conda"].find(findOnPath) ?? process.env.MAMBA_EXE ?? process.env.CONDA_EXE;
  if (!client) return undefined;
  console.error(`Installing ${name} into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  runProgram(client, "create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages);

  const temporaryDirectory = join(prefix, "exposed.tmp");
  mkdirSync(temporaryDirectory);
  for (const program of readdirSync(join(prefix, "bin")).filter((file) => exposedProgramPattern.test(file)))
    symlinkSync(join("../bin", program), join(temporaryDirectory, program));
  // The rename marks the installation as complete.
  renameSync(temporaryDirectory, join(prefix, "exposed"));
  return prefix;
}

function checkInstalledTools(): void {
  if (readOutput("emcc", "-dumpversion").localeCompare(minEmscriptenVersion, "en", { numeric: true }) < 0)
    exitWithError(`Install ${condaClients}, or put Emscripten ${minEmscriptenVersion} or later on PATH.`);
  if (!findOnPath("ninja")) exitWithError(`Install Ninja, or ${condaClients}.`);
  if (!findOnPath("wat2wasm")) exitWithError(`Install wabt, or ${condaClients}.`);
}

/** Whether the `node_modules` of `directory` is missing, or older than its package-lock.json. */
function needsInstall(directory: string): boolean {
  const installed = statSync(join(directory, "node_modules/.package-lock.json"), { throwIfNoEntry: false });
  return !installed || installed.mtimeMs < statSync(join(directory, "package-lock.json")).mtimeMs;
}

export function useToolchain(): void {
  const prefix = installCondaEnvironment("toolchain", toolchainPackages);
  if (prefix) {
    prependToPath(join(prefix, "exposed"));
    process.env.Catch2_ROOT = process.env.nlohmann_json_ROOT = prefix;
    // Prevent an activated emsdk from overriding the configuration of the pinned Emscripten.
    delete process.env.EM_CONFIG;
  } else {
    checkInstalledTools();
  }
  process.env.EMSCRIPTEN_ROOT = readOutput("em-config", "EMSCRIPTEN_ROOT");
  if (needsInstall(root)) runProgram("npm", "install", "--include=dev", "--ignore-scripts");
  prependToPath(join(root, "node_modules/.bin"));
}

/** Installs clang-format and clang-tidy. They are newer than Emscripten's LLVM, so they have a separate environment. */
export function useLinters(): void {
  const prefix = installCondaEnvironment("linters", ["clang-tools=22", "clang=22"]);
  if (prefix) prependToPath(join(prefix, "exposed"));
}

/**
 * Sets `CHROMIUM` to a Chromium on PATH, unless it is already set. If PATH has no Chromium, downloads Playwright's
 * build.
 */
export function useChromium(): void {
  const chromium =
    process.env.CHROMIUM || ["chromium", "chromium-browser", "google-chrome"].map(findOnPath).find(Boolean);
  if (chromium) process.env.CHROMIUM = chromium;
  else runProgram("playwright", "install", "chromium");
}

/** Installs Deno, Bun and workerd from npm, and sets `FIREFOX`. Exits if Firefox is not installed. */
export function useHosts(): void {
  const firefox = process.env.FIREFOX || ["firefox", "firefox-esr"].map(findOnPath).find(Boolean);
  process.env.FIREFOX =
    firefox ?? exitWithError("Install Firefox, or set FIREFOX to its path, to test the other hosts.");
  const directory = join(root, "tests/hosts");
  if (needsInstall(directory)) runProgram("npm", "ci", "--prefix", directory, "--ignore-scripts=false");
}

/** Installs Next.js, SvelteKit and the packages with embedded base64 modules from npm. */
export function useFrameworks(): void {
  const directory = join(root, "tests/toolchains");
  if (needsInstall(directory)) runProgram("npm", "ci", "--prefix", directory, "--ignore-scripts");
}

/** Sets `Z3` to the solver's path. It is installed in a separate environment, because builds do not need it. */
export function useSolver(): void {
  if (process.env.Z3) return;
  const prefix = installCondaEnvironment("solver", ["libz3=5.1.0"]);
  const z3 = prefix ? join(prefix, "bin/z3") : findOnPath("z3");
  process.env.Z3 = z3 ?? exitWithError(`Install Z3, or ${condaClients}, to prove the rules.`);
}
