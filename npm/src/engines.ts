// Looks up feature support by engine version, in the table that scripts/lib/engine-versions.ts generates.
import { toFailure, WhittleError } from "./errors.js";
import { parseTarget, type TargetEngine } from "./target.js";

/** The engines that `inspect` lists. `target` also accepts the table's Android browsers. */
const inspectedEngines = ["chrome", "edge", "firefox", "safari", "ios", "opera", "node", "deno"] as const;
export type EngineName = (typeof inspectedEngines)[number];

/** Defined at build time by scripts/lib/engine-versions.ts. A row is a comma-separated list of minimum versions. */
declare const ENGINE_VERSIONS: { engines: string[]; features: Record<string, string> };
const { engines, features: rows } = ENGINE_VERSIONS;

/** Returns the first version of `engine` that supports `feature`, or "" if none does. */
function getFirstVersion(feature: string, engine: string): string {
  return rows[feature]?.split(",")[engines.indexOf(engine)] ?? "";
}

/** Returns the sort key of `version`. "TP" sorts after every release, and "" after "TP". */
function rankVersion(version: string): number {
  if (version === "TP") return Number.MAX_VALUE;
  const [major = 0, minor = 0, patch = 0] = version.split(".").map(Number);
  return version ? major * 1e6 + minor * 1e3 + patch : Infinity;
}

/** Returns the element of `features` with the highest minimum version of `engine`, or "mvp". */
function findLatestFeature(features: readonly string[], engine: string): string {
  const rankFeature = (feature: string): number => rankVersion(getFirstVersion(feature, engine));
  return features.reduce((latest, feature) => (rankFeature(feature) > rankFeature(latest) ? feature : latest), "mvp");
}

export interface EngineFloors {
  /** The minimum version of each engine that can load the module, or null if no version can. */
  engines: Record<EngineName, string | null>;
  /** For each engine, the feature that requires that version, or null if it is the first version with WebAssembly. */
  engineFeatures: Record<EngineName, string | null>;
}

export function findMinimumVersions(features: readonly string[]): EngineFloors {
  const minimumVersions = { engines: {}, engineFeatures: {} } as EngineFloors;
  for (const engine of inspectedEngines) {
    const latest = findLatestFeature(features, engine);
    minimumVersions.engines[engine] = getFirstVersion(latest, engine) || null;
    minimumVersions.engineFeatures[engine] = latest === "mvp" ? null : latest;
  }
  return minimumVersions;
}

/** Returns the minimum version of each engine in `target`. */
function resolveTarget(target: unknown): TargetEngine[] {
  const oldestByName = new Map<string, TargetEngine>();
  for (const engine of parseTarget(target, engines))
    if (rankVersion(engine.version) < rankVersion(oldestByName.get(engine.name)?.version ?? ""))
      oldestByName.set(engine.name, engine);
  return [...oldestByName.values()];
}

/**
 * Returns the `targetEngines` that lack any of `features`. `minimumVersion` is "" if no version supports all
 * `features`.
 */
function findOutdatedEngines(
  targetEngines: TargetEngine[],
  features: readonly string[],
): (TargetEngine & { minimumVersion: string })[] {
  return targetEngines
    .map(({ name, version }) => ({
      name,
      version,
      minimumVersion: getFirstVersion(findLatestFeature(features, name), name),
    }))
    .filter(({ version, minimumVersion }) => rankVersion(minimumVersion) > rankVersion(version));
}

/** Maps each feature that an engine of `target` lacks to a message fragment that lists the engines and versions. */
export function findUnsupportedFeatures(target: unknown): Record<string, string> {
  const targetEngines = resolveTarget(target);
  const clausesByFeature: Record<string, string> = {};
  for (const feature of Object.keys(rows)) {
    const outdated = findOutdatedEngines(targetEngines, [feature]);
    if (outdated.length === 0) continue;
    const requested = outdated.map(({ name, version }) => `${name} ${version}`);
    const available = outdated.map(({ name, minimumVersion }) =>
      minimumVersion ? `${name} ${minimumVersion} has it` : `no version of ${name} has it`,
    );
    clausesByFeature[feature] =
      `${requested.join(", ")} ${outdated.length > 1 ? "lack" : "lacks"}; ${available.join(", ")}`;
  }
  if (clausesByFeature.mvp)
    throw new WhittleError({ code: "target", message: `the module is WebAssembly, which ${clausesByFeature.mvp}` });
  return clausesByFeature;
}

/** Rethrows `error`. To a `target` error of the core, appends the minimum engine versions that support its features. */
export function rethrowWithMinimumVersions(error: unknown, target: unknown): never {
  if (!(error instanceof WhittleError) || error.code !== "target") throw error;
  const features = Object.entries(findUnsupportedFeatures(target))
    .filter(([feature, clause]) => error.message.includes(` uses ${feature}, which ${clause}`))
    .map(([feature]) => feature);
  const outdated = findOutdatedEngines(resolveTarget(target), features);
  const unsupported = outdated.filter(({ minimumVersion }) => !minimumVersion).map(({ name }) => name);
  const summary =
    unsupported.length > 0
      ? `No version of ${unsupported.join(", ")} supports this module`
      : `The minimum target is ${outdated.map(({ name, minimumVersion }) => `${name} ${minimumVersion}`).join(", ")}`;
  throw new WhittleError({ ...toFailure(error), message: `${error.message}. ${summary}` });
}

/** Whether `target` specifies any engine. The default and "esnext" specify none. */
export const hasTargetEngines = (target: unknown): boolean => target !== undefined && resolveTarget(target).length > 0;
