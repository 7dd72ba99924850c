// wasm-whittle/loader, for webpack, Rspack and Turbopack. The plugin also uses it, and passes a `session` option.
import type { Compilation, Compiler, LoaderContext } from "webpack";
import { findEmittedHashes } from "./emitted-modules.js";
import { checkingStage, listAssetFiles } from "./hooks/webpack.js";
import type { PluginOptions } from "./options.js";
import { Session, type Warn } from "./session.js";

export const raw = true;

type Context = LoaderContext<PluginOptions | { session: Session }>;

const doneCallbacksByCompiler = new WeakMap<Compiler, () => void>();
const sessionsByCompilation = new WeakMap<Compilation, Session[]>();

function createSession(loader: Context, options: PluginOptions): Session {
  const session = new Session(options);
  session.project = {
    root: loader.rootContext,
    isDevelopment: (loader.mode ?? process.env.NODE_ENV) === "development",
    // The loader context's logger is disabled by default.
    logLine: (line) => console.error(`whittle: ${line}`),
  };
  return session;
}

/** Sets the `done` hook callback of `compiler`. A tap cannot be removed, so one tap calls the latest `callback`. */
function registerDoneCallback(compiler: Compiler, callback: () => void): void {
  if (!doneCallbacksByCompiler.has(compiler))
    compiler.hooks.done.tap("whittle", () => doneCallbacksByCompiler.get(compiler)?.());
  doneCallbacksByCompiler.set(compiler, callback);
}

/** Defers the log of `session` until the assets of `compilation` show whether its module is emitted. */
function deferResultLog(session: Session, compilation: Compilation): void {
  const sessions = sessionsByCompilation.getOrInsert(compilation, []);
  if (sessions.push(session) > 1) return;
  const logResults = (): void => {
    if (compilation.errors.length > 0 || sessions.length === 0) return;
    const emittedHashes = findEmittedHashes(listAssetFiles(compilation));
    for (const pendingSession of sessions.splice(0)) {
      pendingSession.statusTable.takeFinalModules(emittedHashes);
      pendingSession.logResults();
    }
  };
  // webpack discards the contents of assets once it has written them, and Rspack ignores a late tap of `processAssets`.
  if ("rspack" in compilation.compiler) registerDoneCallback(compilation.compiler, logResults);
  else compilation.hooks.processAssets.tap({ name: "whittle", stage: checkingStage }, logResults);
}

async function runLoader(context: Context, source: Uint8Array): Promise<Uint8Array> {
  const options = context.getOptions();
  const warn: Warn = (text) => context.emitWarning(new Error(text));
  if ("session" in options) {
    // The bundler's cache key does not include the plugin's policy, so only the plugin's cache is used.
    context.cacheable(false);
    return options.session.processModule(context.resourcePath, source, warn);
  }

  const session = createSession(context, options);
  const compilation = context._compilation;
  // Turbopack and thread-loader give no access to the output.
  session.project.isServing = !compilation?.hooks;
  const bytes = await session.processModule(context.resourcePath, source, warn);
  if (compilation?.hooks) {
    // Check inside the loader, so that a failure prevents the bundler from caching the module.
    await session.checkOutput([], warn);
    deferResultLog(session, compilation);
  }
  return bytes;
}

/** `this` is typed `unknown`, so that the declaration depends on no particular bundler's types. */
async function runWhittleLoader(this: unknown, source: Uint8Array): Promise<Uint8Array> {
  return Buffer.from(await runLoader(this as Context, source));
}

const loader: typeof runWhittleLoader & { raw: boolean } = Object.assign(runWhittleLoader, { raw });

export { loader as default, loader as "module.exports" };
