// Builds the package when it is packed, or installed from a git URL or a directory.
import { realpathSync } from "node:fs";
import { root } from "./lib/process.ts";
import { buildPackage } from "./lib/targets.ts";
import { useToolchain } from "./lib/toolchain.ts";

const { INIT_CWD = "/", npm_command = "" } = process.env;
// npm also runs this script after installing the repository's dependencies, which must not trigger a build.
const isDependencyInstall = realpathSync(INIT_CWD) === root && ["install", "ci"].includes(npm_command);

if (!isDependencyInstall) {
  useToolchain();
  buildPackage();
}
