// npm run bench [-- NAME...] [--quick] [--write] [--only MODULE,...] [--levels LEVEL,...] [--interfaces NAME,...]
import { parseArgs } from "node:util";
import { timeInterfaces } from "./interfaces.mjs";
import { timeLargeModules } from "./large.mjs";
import { installPackages, selectItemsByName, selectLargeModules, selectModules } from "./modules.mjs";
import { compareNativeCommands } from "./native.mjs";
import { comparePackages } from "./packages.mjs";
import { compareStartUp } from "./start-up.mjs";
import { publishResults } from "./tables.mjs";
import { compareTranslations } from "./translation/compare.mjs";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: "boolean" },
    write: { type: "boolean" },
    only: { type: "string" },
    levels: { type: "string" },
    interfaces: { type: "string" },
  },
});
const { only } = options;

/** @param {number} defaultCount */
const getRunCount = (defaultCount) => (options.quick ? 1 : defaultCount);
/** @param {string} defaultLevels */
const getLevels = (defaultLevels) => (options.levels ?? defaultLevels).split(",");

const benchmarks = [
  { name: "packages", runBenchmark: () => comparePackages(selectModules(only), getLevels("Oz,Os,O2")) },
  { name: "native", runBenchmark: () => compareNativeCommands(selectModules(only)) },
  { name: "large", runBenchmark: () => timeLargeModules(selectLargeModules(only), getLevels("Os,Oz"), getRunCount(2)) },
  {
    name: "interfaces",
    runBenchmark: () => timeInterfaces(selectModules(only ?? "prism,canvaskit"), getRunCount(3), options.interfaces),
  },
  { name: "start-up", runBenchmark: () => compareStartUp(getRunCount(9)) },
  { name: "translation", runBenchmark: () => compareTranslations(only, getRunCount(3)) },
  // Only this benchmark needs Playwright and Vite, which are slow to load.
  { name: "browser", runBenchmark: async () => (await import("./browser.mjs")).timeLargeFileInBrowser() },
];
const selectedBenchmarks = selectItemsByName(benchmarks, positionals.join(",") || undefined);
installPackages();
for (const { name, runBenchmark } of selectedBenchmarks)
  publishResults(await runBenchmark(), name, options.write && "benchmarks.md");
