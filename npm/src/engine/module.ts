import { getErrorMessage, WhittleError } from "../errors.js";
import { node } from "../host.js";
import { compileModuleFromUrl } from "./compile.js";
import { setSharedMemoryFlag } from "./memory.js";
import { getWebThreadScriptURL } from "./scripts.js";
import { detectVariant, engineFileNames, type Variant } from "./variants.js";

export interface InitializeOptions {
  /** The URL of `whittle.wasm` or `whittle-full.wasm`, if it is not in the directory of the package's script. */
  wasmURL?: string | URL;
  /** The precompiled engine, for a host that cannot fetch or compile. It runs single-threaded. */
  wasmModule?: WebAssembly.Module;
  /**
   * The maximum thread count of a job, in Node, in Bun and on a cross-origin-isolated page. The default is the core
   * count, up to 8, or 1 with `wasmURL`.
   */
  threads?: number;
}

export interface CompiledEngine {
  module: WebAssembly.Module;
  variant: Variant;
  isShared: boolean;
  threads: number;
  /** Resolved here and passed to workers, since a worker's script cannot locate the other bundled scripts. */
  threadScriptURL?: string;
}

/** Must equal the maximum thread count in core/support/parallel.h. */
const maxThreadCount = 16;
const maxDefaultThreadCount = 8;

/**
 * A packaged `Variant`, or "supplied" for the `wasmURL` or `wasmModule` of `initialize`, which may be either variant.
 */
type EngineSource = Variant | "supplied";

/** The options of `initialize`, and the engines that were loaded with them. */
interface EngineConfiguration extends InitializeOptions {
  compiled: Partial<Record<EngineSource, Promise<CompiledEngine>>>;
  /** Set when the full variant has loaded. All later jobs use it. */
  fullEngine?: CompiledEngine;
}

let configuration: EngineConfiguration = { compiled: {} };

/** Returns the URL of `variant`. Bundlers detect these literal `new URL` expressions, and copy the files. */
export function getPackagedEngineURL(variant: Variant = "small"): URL {
  return variant === "small"
    ? new URL("./whittle.wasm", import.meta.url)
    : new URL("./whittle-full.wasm", import.meta.url);
}

export function getPackagedThreadScriptURL(): string {
  return node ? new URL("helper.js", getPackagedEngineURL()).href : getWebThreadScriptURL();
}

/** Returns undefined if `resolveURL` throws, as in workerd and in non-ESM bundles, which have no `import.meta.url`. */
function tryResolveURL<Address>(resolveURL: () => Address): Address | undefined {
  try {
    return resolveURL();
  } catch {
    return undefined;
  }
}

export function getThreadCount({ threads, wasmURL, wasmModule }: InitializeOptions): number {
  if (wasmModule || (!node && !globalThis.crossOriginIsolated)) return 1;
  // Deno terminates a worker only between tasks. A pool thread's task never returns, so it would leak with its memory.
  if (node?.versions.deno) return 1;
  if (threads) return Math.min(threads, maxThreadCount);
  if (wasmURL) return 1;
  const cores = node?.getBuiltinModule("node:os").availableParallelism() ?? navigator.hardwareConcurrency;
  return Math.min(cores || 1, maxDefaultThreadCount);
}

function formatVariantHint(source: EngineSource): string {
  return source === "full" ? `; this job needs wasm-whittle/${engineFileNames.full}, which initialize also takes` : "";
}

function locateEngine(source: EngineSource, { wasmURL }: InitializeOptions): string | URL {
  const url = source === "supplied" ? wasmURL : tryResolveURL(() => getPackagedEngineURL(source));
  if (url) return url;
  const hint = formatVariantHint(source) || "; pass wasmModule or wasmURL to initialize";
  throw new WhittleError({
    code: "engine",
    message: `cannot find Whittle's engine, as this script has no URL${hint}`,
  });
}

async function loadEngine(source: EngineSource, options: InitializeOptions): Promise<CompiledEngine> {
  const threads = getThreadCount(options);
  const isShared = threads > 1;
  const { wasmModule } = options;
  if (source === "supplied" && wasmModule)
    return { module: wasmModule, variant: detectVariant(wasmModule), isShared, threads };
  const url = locateEngine(source, options);
  try {
    const module = await compileModuleFromUrl(url, isShared ? (bytes) => setSharedMemoryFlag(bytes, true) : undefined);
    const variant = detectVariant(module);
    if (source === "full" && variant !== "full") throw new Error("the file is not the full variant");
    return {
      module,
      variant,
      isShared,
      threads,
      threadScriptURL: isShared ? tryResolveURL(getPackagedThreadScriptURL) : undefined,
    };
  } catch (cause) {
    const message = `cannot load Whittle's engine from ${url}: ${getErrorMessage(cause)}${formatVariantHint(source)}`;
    throw new WhittleError({ code: "engine", message }, { cause });
  }
}

async function loadCachedEngine(
  source: EngineSource,
  currentConfiguration: EngineConfiguration,
): Promise<CompiledEngine> {
  currentConfiguration.compiled[source] ??= loadEngine(source, currentConfiguration).catch((error: unknown) => {
    // Evict the rejected promise, so that the next call retries.
    delete currentConfiguration.compiled[source];
    throw error;
  });
  const engine = await currentConfiguration.compiled[source];
  if (engine.variant === "full") currentConfiguration.fullEngine ??= engine;
  return engine;
}

/** Whether the package has a `file:` URL. The small variant is then unused, as it only reduces download size. */
const isPackageOnDisk = (): boolean => !!node && tryResolveURL(getPackagedEngineURL)?.protocol === "file:";

/**
 * Returns a compiled engine that has all the code of `requiredVariant`. All instances share it, including those in
 * workers.
 */
export async function getCompiledEngine(requiredVariant: Variant = "small"): Promise<CompiledEngine> {
  // `initialize` may replace `configuration` during the `await`.
  const currentConfiguration = configuration;
  if (currentConfiguration.fullEngine) return currentConfiguration.fullEngine;
  if (!currentConfiguration.wasmURL && !currentConfiguration.wasmModule)
    return loadCachedEngine(isPackageOnDisk() ? "full" : requiredVariant, currentConfiguration);
  const supplied = await loadCachedEngine("supplied", currentConfiguration);
  return requiredVariant === "small" || supplied.variant === "full"
    ? supplied
    : loadCachedEngine("full", currentConfiguration);
}

function checkOptions({ wasmURL, wasmModule, threads = 1, ...unknown }: InitializeOptions): void {
  const rejectOption = (message: string) => {
    throw new WhittleError({ code: "usage", message });
  };
  if (Object.keys(unknown).length > 0 || (wasmURL && wasmModule))
    rejectOption("initialize takes either wasmURL or wasmModule, and threads");
  if (wasmModule && !(wasmModule instanceof WebAssembly.Module))
    rejectOption("wasmModule must be a WebAssembly.Module");
  if (!Number.isInteger(threads) || threads < 1) rejectOption(`threads must be an integer, 1 or more; got ${threads}`);
  if (wasmModule && threads > 1) rejectOption(`wasmModule runs on one thread; for threads: ${threads}, pass wasmURL`);
}

/** Loads the engine eagerly, with `options`. Without this call, the engine is loaded on first use. */
export async function initialize(options: InitializeOptions = {}): Promise<void> {
  checkOptions(options);
  const { wasmURL, wasmModule, threads } = options;
  if (wasmURL || wasmModule) configuration = { ...options, compiled: {} };
  else if (threads && threads !== configuration.threads)
    configuration = { ...configuration, threads, compiled: {}, fullEngine: undefined };
  await getCompiledEngine();
}
