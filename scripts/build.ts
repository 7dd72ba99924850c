// npm run build [-- PART...]

import { runSteps } from "./lib/process.ts";
import { targets } from "./lib/targets.ts";
import { useToolchain } from "./lib/toolchain.ts";

useToolchain();
await runSteps(targets, ["native", "engine", "typescript"]);
