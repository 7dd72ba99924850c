// Reports modules that are written to the output directory outside the bundler, such as by a post-build copy plugin.
import { readFileSync, statSync } from "node:fs";
import { relative } from "node:path";
import { isEmittedByAnySession } from "./emitted-modules.js";
import { listFiles } from "./list-files.js";
import type { Session, Warn } from "./session.js";
import { skipReasons } from "./skip-reasons.js";

/** Tolerance for file timestamps, which have a lower resolution than `Date.now()`. */
const clockToleranceMs = 20;
/** Hidden directories and node_modules are skipped, because the output directory may be the project root. */
const excludedDirectories = /^(\.|node_modules$)/;

/** Checks and logs the modules written since `startTime`. Other files may derive from them, so they are not changed. */
export async function reportPostBuildFiles(
  session: Session,
  directory: string | undefined,
  startTime: number,
  warn: Warn,
): Promise<void> {
  if (!directory || !session.isEnabled) return;
  const modules = listFiles(directory, { excludedDirectories, onReadError() {} })
    .filter((path) => path.endsWith(".wasm") && statSync(path).ctimeMs >= startTime - clockToleranceMs)
    .filter((path) => !session.statusTable.isInput(session.getRelativePath(path)))
    .map((path) => ({ name: path, contents: readFileSync(path) }))
    .filter(
      ({ name, contents }) => !session.statusTable.isProcessed(contents) && !isEmittedByAnySession(name, contents),
    );
  // If the output directory contains the project, a new module may not be deployed, so a violation is only a warning.
  const kind = relative(directory, session.project.root).startsWith("..") ? "bundled" : "excluded";
  for (const { name, contents } of modules) session.skipModule(name, contents, skipReasons.postBuild, kind);
  await session.checkOutput(modules, warn, { isPostBuild: true });
  session.logResults();
}
