// Runs a Node script with the toolchain on PATH and a current build: node scripts/run.ts SCRIPT [ARGUMENT...]

import { runProgram } from "./lib/process.ts";
import { buildPackage, targets } from "./lib/targets.ts";
import { useToolchain } from "./lib/toolchain.ts";

useToolchain();
targets.native();
buildPackage();
runProgram("node", ...process.argv.slice(2));
