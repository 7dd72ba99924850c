// Translates a run's output to JavaScript on demand, and caches the result.
import { runWorkerJob } from "../workers/connect";
import type { Translation, Translator, UnsupportedModule } from "../workers/translator";
import { loadEngine, type RunResult } from "./run";

const translations = new WeakMap<RunResult, Promise<Translation | UnsupportedModule>>();

function translateOutput({ files, policy, closedSignal }: RunResult): Promise<Translation | UnsupportedModule> {
  // The other policy fields are already applied, or refer to symbols that the output no longer contains.
  const { level, disable, trapsNeverHappen, report = "full" } = policy;
  const worker = new Worker(new URL("../workers/translator.ts", import.meta.url), { type: "module" });
  return runWorkerJob<Translator, Translation | UnsupportedModule>(worker, closedSignal, async (translator) =>
    translator.translate(await loadEngine(), files.output, { level, disable, trapsNeverHappen, report }),
  );
}

/**
 * Translates the output, not the input: the runtime identifies a module by its bytes, and users download the output.
 */
export function getTranslation(runResult: RunResult): Promise<Translation | UnsupportedModule> {
  const translation = translations.get(runResult) ?? translateOutput(runResult);
  translations.set(runResult, translation);
  // Evict a rejected promise, so that the next call retries.
  translation.catch(() => translations.delete(runResult));
  return translation;
}
