// esbuild has no hook between loading and writing, so a build whose output contains a module's digest is run again.
import { realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { resolve } from "node:path";
import type { BuildResult, Plugin, PluginBuild } from "esbuild";
import type { BuildFile } from "../digests.js";
import { isFile } from "../paths.js";
import type { Session } from "../session.js";

export const pluginName = "whittle";

/** Wraps `plugins` for a nested build. They cannot modify its options, and are disposed with the outer build. */
function createNestedPlugins(plugins: Plugin[], loadingPlugin: Plugin, onDispose: PluginBuild["onDispose"]): Plugin[] {
  const whittleIndex = plugins.findIndex(({ name }) => name === pluginName);
  return plugins
    .map((plugin, index) => (index === whittleIndex ? loadingPlugin : plugin))
    .map(({ name, setup }, index) => ({
      name,
      setup({ initialOptions: { plugins: inner, ...options }, ...build }) {
        // An earlier plugin has processed the output of the first build, and may have written a page that refers to its
        // files.
        const onEnd: PluginBuild["onEnd"] = index < whittleIndex ? build.onEnd : () => {};
        return setup({ ...build, initialOptions: { ...structuredClone(options), plugins: inner }, onEnd, onDispose });
      },
    }));
}

function listWrittenFiles({ metafile, outputFiles }: BuildResult, root: string): string[] {
  // The names are relative to the real path of the working directory.
  return Object.keys((!outputFiles && metafile?.outputs) || {}).map((name) => resolve(realpathSync(root), name));
}

/** Returns the files of `result`, with names that are relative to the project's root. */
export function listOutputFiles(session: Session, result: BuildResult): BuildFile[] {
  return (
    result.outputFiles?.map(({ path, contents }) => ({ name: session.getRelativePath(path), contents })) ??
    listWrittenFiles(result, session.project.root)
      .filter(isFile)
      .map((path) => ({ name: session.getRelativePath(path), path }))
  );
}

/**
 * Reruns `build` if its output contains a module's digest. In the second build, `loadingPlugin`, which loads modules
 * with `session`, replaces the user's plugin instance.
 */
export function preservePinnedModules(session: Session, build: PluginBuild, loadingPlugin: Plugin): void {
  const { root } = session.project;
  const options = build.initialOptions;
  options.metafile = true;

  const disposers: (() => void)[] = [];
  build.onDispose(() => {
    for (const dispose of disposers) dispose();
  });

  build.onEnd(async (result) => {
    if (result.errors.length > 0) return;
    if (session.statusTable.findPins(listOutputFiles(session, result))) {
      const plugins = createNestedPlugins(options.plugins ?? [], loadingPlugin, (dispose) => disposers.push(dispose));
      const secondResult = await build.esbuild.build({ ...options, plugins, logLevel: "silent" });
      const currentFiles = listWrittenFiles(secondResult, root);
      for (const file of listWrittenFiles(result, root))
        if (!currentFiles.includes(file)) await rm(file, { force: true });
      Object.assign(result, { metafile: secondResult.metafile, outputFiles: secondResult.outputFiles });
    }
  });
}
