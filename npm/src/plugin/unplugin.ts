import type { BuildOptions, Plugin as EsbuildPlugin } from "esbuild";
import type { Plugin } from "rollup";
import {
  createEsbuildPlugin,
  createUnplugin,
  createVitePlugin,
  type UnpluginInstance,
  type UnpluginOptions,
} from "unplugin";
import type { ResolvedConfig, Plugin as VitePlugin } from "vite";
import type { Compiler } from "webpack";
import { BundleEditor, finishBundle } from "./hooks/bundle.js";
import { importUrlReferences, setUpEsbuild } from "./hooks/esbuild.js";
import { finishOutput } from "./hooks/esbuild-output.js";
import { pluginName, preservePinnedModules } from "./hooks/esbuild-pins.js";
import { createPostBuildHooks, createRollupHooks } from "./hooks/rollup.js";
import { createViteHooks, createViteOutputHooks, createViteProject } from "./hooks/vite.js";
import { applyToCompiler } from "./hooks/webpack.js";
import { inlinedModulePattern, optimizeInlinedModules } from "./inlined.js";
import { type PluginOptions, validateOptions } from "./options.js";
import { Session } from "./session.js";
import { scriptId } from "./source.js";
import { readRollupSettings } from "./source-map-settings.js";
import { StagingArea } from "./staging-area.js";

function createInlinedModulesPlugin(session: Session): UnpluginOptions {
  return {
    name: "whittle:inlined",
    esbuild: { onLoadFilter: scriptId },
    transformInclude: (id) => session.isEnabled && scriptId.test(id),
    transform: {
      filter: { code: inlinedModulePattern },
      handler(code, id) {
        // The cache keys of webpack and Rspack include neither the policy nor the digests in other files.
        const native = this.getNativeBuildContext?.();
        if (native && "loaderContext" in native) native.loaderContext?.cacheable(false);
        return optimizeInlinedModules(session, code, id, (message) => this.warn(message));
      },
    },
  };
}

function createEsbuildUrlsPlugin(): UnpluginOptions {
  let buildOptions: BuildOptions = {};
  return {
    name: "whittle:urls",
    esbuild: {
      onLoadFilter: /\.[cm]?[jt]sx?$/,
      config(options) {
        buildOptions = options;
      },
    },
    transform: { filter: { code: ".wasm" }, handler: (code, id) => importUrlReferences(buildOptions, code, id) },
  };
}

/** Creates a plugin for Rollup, Rolldown and Vite, which accept the same `hooks` but declare different types. */
function createRollupLikePlugin(name: string, hooks: Partial<Plugin>): UnpluginOptions {
  return {
    name,
    rollup: hooks,
    rolldown: hooks as UnpluginOptions["rolldown"],
    vite: hooks as UnpluginOptions["vite"],
  };
}

/** The state of one build. */
interface BuildState {
  session: Session;
  stagingArea: StagingArea;
  editor: BundleEditor;
}

function createState(options: PluginOptions): BuildState {
  const session = new Session(options);
  const stagingArea = new StagingArea(session);
  return { session, stagingArea, editor: new BundleEditor(session, stagingArea) };
}

function createCommonPlugins({ session, stagingArea, editor }: BuildState): UnpluginOptions[] {
  return [
    {
      ...createRollupLikePlugin("whittle", createRollupHooks(session, stagingArea)),
      vite: createViteHooks(session, stagingArea),
      webpack: (compiler) => applyToCompiler(session, compiler),
      rspack: (compiler) => applyToCompiler(session, compiler as unknown as Compiler),
    },
    createInlinedModulesPlugin(session),
    createRollupLikePlugin("whittle:bundle", editor.earlyHooks),
  ];
}

function createFinishingPlugin(editor: BundleEditor): UnpluginOptions {
  return createRollupLikePlugin("whittle:finish", {
    generateBundle: {
      order: "post",
      handler(output, bundle) {
        return editor.finishEdits(this, bundle, output);
      },
    },
  });
}

/**
 * Creates the plugin that calls `finishBundle`. It is separate, because Rolldown adds an emitted file to `bundle` only
 * for later hooks.
 */
function createOutputPlugin(session: Session): UnpluginOptions {
  return createRollupLikePlugin("whittle:output", {
    generateBundle: {
      order: "post",
      handler(output, bundle) {
        return finishBundle(this, session, bundle, readRollupSettings(output));
      },
    },
  });
}

const createPostBuildPlugin = (session: Session): UnpluginOptions =>
  createRollupLikePlugin("whittle:post-build", createPostBuildHooks(session));

/** The plugin factories for Rollup, Rolldown, webpack and Rspack. */
export const unplugin: UnpluginInstance<PluginOptions | undefined, true> = createUnplugin((options = {}) => {
  const state = createState(options);
  const { session, editor } = state;
  return [
    ...createCommonPlugins(state),
    createPostBuildPlugin(session),
    createFinishingPlugin(editor),
    createOutputPlugin(session),
  ];
});

/** Concurrent Vite builds may share the plugin objects, so each resolved configuration has its own state. */
export function createViteEntry(options: PluginOptions = {}): VitePlugin[] {
  validateOptions(options);
  // The configuration of a worker's build is a shallow copy of the main configuration, so `worker` identifies both.
  const states = new WeakMap<ResolvedConfig["worker"], BuildState>();
  const getState = (config: ResolvedConfig): BuildState =>
    states.getOrInsertComputed(config.worker, () => {
      const state = createState(options);
      state.session.project = createViteProject(config);
      return state;
    });
  const defineLazyPlugin = (name: string, createPlugins: (state: BuildState) => UnpluginOptions[]): VitePlugin => ({
    name,
    applyToEnvironment: (environment) =>
      createVitePlugin(() => createPlugins(getState(environment.getTopLevelConfig())))(),
  });

  const main = defineLazyPlugin("whittle", (state) => [
    ...createCommonPlugins(state),
    createPostBuildPlugin(state.session),
  ]);
  const worker = defineLazyPlugin("whittle", (state) => [
    ...createCommonPlugins(state),
    createFinishingPlugin(state.editor),
  ]);
  const output = defineLazyPlugin("whittle:output", ({ session, stagingArea, editor }) => [
    createFinishingPlugin(editor),
    { name: "whittle:output", vite: createViteOutputHooks(session, stagingArea) },
  ]);
  return [main, { ...output, enforce: "post", config: () => ({ worker: { plugins: () => [worker] } }) }];
}

/** Concurrent esbuild builds often share one plugin object, so each `setup` creates its own session. */
export function createEsbuildEntry(options: PluginOptions = {}): EsbuildPlugin {
  validateOptions(options);
  return {
    name: pluginName,
    async setup(build) {
      const { session, stagingArea } = createState(options);
      const loadingPlugin = createEsbuildPlugin(() => [
        { name: pluginName, esbuild: { setup: (innerBuild) => setUpEsbuild(session, stagingArea, innerBuild) } },
        createInlinedModulesPlugin(session),
        createEsbuildUrlsPlugin(),
      ])();
      await loadingPlugin.setup(build);
      if (!session.isEnabled) return;
      preservePinnedModules(session, build, loadingPlugin);
      finishOutput(session, build);
    },
  };
}
