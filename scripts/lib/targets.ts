// The build targets.
import { runProgram } from "./process.ts";

/** Runs the workflow `preset` of CMakePresets.json, which configures, builds and tests. */
export function runWorkflow(preset: string): void {
  runProgram("cmake", "--workflow", preset);
}

export const targets = {
  native: () => runWorkflow("command"),
  engine: () => runWorkflow("engine"),
  typescript: () => runProgram("node", "scripts/bundle.ts"),
  playground: () => runProgram("vite", "build", "web/playground"),
};

export function buildPackage(): void {
  targets.engine();
  targets.typescript();
}
