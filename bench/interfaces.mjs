// Measures the time and memory of each interface, relative to a plain `optimize` call on the same module.
import { existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeInputs } from "./interface-inputs.mjs";
import { createNodeCommand, createWhittleCommand, getMinimumCost, measureCommand } from "./measure.mjs";
import { selectItemsByName } from "./modules.mjs";
import { describeRuns, formatInteger, formatTable } from "./tables.mjs";

const INTERFACES = [
  { name: "optimize", title: "`optimize`" },
  { name: "createOptimizer", title: "`createOptimizer`" },
  { name: "command", title: "The command" },
  { name: "several-files", title: "The command, on two copies" },
  { name: "wat", title: "The command, on a `.wat`" },
  { name: "budget", title: "The command, with a budget" },
  { name: "vite", title: "Vite without the plugin" },
  { name: "plugin-cold", title: "Vite, cold cache" },
  { name: "plugin-warm", title: "Vite, warm cache" },
  { name: "base64", title: "Vite, bare base64" },
  { name: "loader", title: "webpack with the loader" },
  { name: "inspect", title: "`inspect`" },
  { name: "disassemble", title: "`disassemble`" },
  { name: "full-report", title: "A full report" },
  { name: "trace", title: "`trace`" },
  { name: "source-map", title: "A source map" },
  { name: "lines", title: "Lines (DWARF)" },
  { name: "symbol-map", title: "A symbol map" },
  { name: "lowering", title: "Lowering" },
  { name: "component", title: "A component" },
];

/**
 * @param {string} name
 * @param {string} inputDirectory
 * @returns {import("./measure.mjs").Cost}
 */
function measureInterface(name, inputDirectory) {
  const [input, output] = [join(inputDirectory, "module.wasm"), join(inputDirectory, "output.wasm")];
  const commandLine = {
    command: [input, "-o", output],
    "several-files": [input, join(inputDirectory, "copy.wasm"), "--out-dir", join(inputDirectory, "outputs")],
    wat: [join(inputDirectory, "module.wat"), "-o", output],
    budget: [input, "-o", output, "--budget", "brotli=1GB"],
  }[name];
  if (commandLine) return measureCommand([...createWhittleCommand(), ...commandLine]);
  const cache = join(inputDirectory, "cache");
  if (name === "plugin-cold" || name === "base64") rmSync(cache, { recursive: true, force: true });
  if (name === "plugin-warm" && !existsSync(cache)) measureInterface("plugin-cold", inputDirectory);
  return measureCommand([...createNodeCommand(join(import.meta.dirname, "interface-jobs.mjs")), name, inputDirectory]);
}

/**
 * @param {import("./modules.mjs").BenchmarkModule} module
 * @param {typeof INTERFACES} interfaces
 * @param {number} runCount
 */
async function measureInterfaceTable(module, interfaces, runCount) {
  const inputDirectory = await writeInputs(module.path);
  // Runs are interleaved, so that drift in machine speed affects all interfaces equally.
  const rounds = Array.from({ length: runCount }, () =>
    interfaces.map(({ name }) => {
      console.error(`${module.name}, ${name}`);
      return { name, ...measureInterface(name, inputDirectory) };
    }),
  ).flat();
  /** @param {string} interfaceName */
  const getMinimumCostByName = (interfaceName) => getMinimumCost(rounds.filter(({ name }) => name === interfaceName));
  const hasBaseline = interfaces.some(({ name }) => name === "optimize");
  const rows = interfaces.map(({ name, title }) => {
    const { seconds, cpuSeconds, megabytes } = getMinimumCostByName(name);
    const ratio = hasBaseline ? (seconds / getMinimumCostByName("optimize").seconds).toFixed(2) : "";
    return [title, seconds.toFixed(2), ratio, cpuSeconds.toFixed(2), formatInteger(megabytes)];
  });
  const headers = ["Interface", "Seconds", "Over `optimize`", "CPU seconds", "MiB"];
  return `### ${module.name}, ${formatInteger(statSync(module.path).size)} bytes\n\n${formatTable(headers, rows)}`;
}

/**
 * @param {import("./modules.mjs").BenchmarkModule[]} modules
 * @param {number} runCount
 * @param {string} [nameFilter] Comma-separated interface names.
 */
export async function timeInterfaces(modules, runCount, nameFilter) {
  const interfaces = selectItemsByName(INTERFACES, nameFilter);
  const tables = [];
  for (const module of modules) tables.push(await measureInterfaceTable(module, interfaces, runCount));
  return [...tables, describeRuns(runCount)].join("\n\n");
}
