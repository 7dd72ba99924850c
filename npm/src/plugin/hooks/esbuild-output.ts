// The steps after esbuild has generated its output: adds source maps, checks the output, and logs the results.
import { writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { BuildResult, OnEndResult, PartialMessage, PluginBuild } from "esbuild";
import { getErrorMessage } from "../../errors.js";
import { computeHash } from "../cache.js";
import { readContents } from "../emitted-modules.js";
import { reportPostBuildFiles } from "../post-build.js";
import type { Session, Warn } from "../session.js";
import { readEsbuildSettings, type SourceMapSettings } from "../source-map-settings.js";
import { listOutputFiles } from "./esbuild-pins.js";

function addSourceMaps(session: Session, result: BuildResult, settings: SourceMapSettings): void {
  const modules = listOutputFiles(session, result).filter(({ name }) => name.endsWith(".wasm"));
  for (const file of modules) {
    const map = session.getMapFile(file.name, readContents(file), settings);
    if (!map) continue;
    const { text } = map;
    const path = resolve(session.project.root, map.name);
    if (result.outputFiles)
      result.outputFiles.push({ path, contents: Buffer.from(text), text, hash: computeHash(text) });
    else writeFileSync(path, text);
  }
}

/** Runs `executeStep` unless the build has failed, and converts its warnings and its error to esbuild's messages. */
async function runStep(result: BuildResult, executeStep: (warn: Warn) => Promise<void>): Promise<OnEndResult> {
  const warnings: PartialMessage[] = [];
  try {
    if (result.errors.length === 0) await executeStep((text) => warnings.push({ text }));
    return { warnings };
  } catch (error) {
    return { warnings, errors: [{ text: getErrorMessage(error) }] };
  }
}

export function finishOutput(session: Session, build: PluginBuild): void {
  const options = build.initialOptions;
  build.onEnd((result) =>
    runStep(result, async (warn) => {
      await session.checkOutput(listOutputFiles(session, result), warn);
      addSourceMaps(session, result, readEsbuildSettings(options));
      session.logResults();
    }),
  );

  let startTime: number | undefined;
  const checkPostBuildFiles = async (warn: Warn): Promise<void> => {
    const { outdir, outfile, write = true } = options;
    const directory = outdir ?? (outfile && dirname(outfile));
    if (directory && write)
      await reportPostBuildFiles(session, resolve(session.project.root, directory), startTime ?? 0, warn);
  };
  build.onStart(() => {
    // Registered after the setup of all plugins, this callback runs after their `onEnd` callbacks.
    if (startTime === undefined) build.onEnd((result) => runStep(result, checkPostBuildFiles));
    startTime = Date.now();
  });
}
