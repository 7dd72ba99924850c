// npm start [-- VITE_OPTION...]

import { runProgram } from "./lib/process.ts";
import { buildPackage } from "./lib/targets.ts";
import { useToolchain } from "./lib/toolchain.ts";

useToolchain();
buildPackage();
runProgram("vite", "web/playground", ...process.argv.slice(2));
