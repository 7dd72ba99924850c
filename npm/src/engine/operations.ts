// The engine's operations, shared by the direct API and the worker.
import { findMinimumVersions, findUnsupportedFeatures, rethrowWithMinimumVersions } from "../engines.js";
import type { Facts } from "../facts.js";
import { computeFingerprint } from "../fingerprint.js";
import type { Inspection } from "../inspection.js";
import type { Policy } from "../policy.js";
import type { Result, Translated } from "../report.js";
import { readSourceMap } from "../source-map/read.js";
import { rewriteSourceMap } from "../source-map/rewrite.js";
import { expandChains } from "./chains.js";
import { getCodeSize } from "./code-size.js";
import type { Engine } from "./engine.js";
import { decodeJson } from "./json.js";
import type { CompiledEngine } from "./module.js";

export interface Context {
  engine: Engine;
  /** The variant that `selectVariant` returned for the operation, or "full". */
  compiled: CompiledEngine;
  threads?: number;
  onProgress(progress: number): void;
}

/** Converts `policy` for the core: `sourceMap` becomes a flag, and `target` becomes its unsupported features. */
function toCorePolicy(policy: Policy): unknown {
  const sourceMap = policy?.sourceMap === undefined ? undefined : true;
  const target = policy?.target === undefined ? undefined : findUnsupportedFeatures(policy.target);
  return sourceMap || target ? { ...policy, sourceMap, target } : policy;
}

async function optimize(
  { engine, compiled, threads, onProgress }: Context,
  input: Uint8Array,
  policy: Policy = {},
): Promise<Result> {
  const inputMap = policy?.sourceMap;
  const map = inputMap === undefined ? undefined : readSourceMap(inputMap);
  const corePolicy = toCorePolicy(policy);
  const optimized = await engine
    .enqueueCall(compiled, (binding) => binding.optimize(input, corePolicy, onProgress), {
      codeSize: getCodeSize(input),
      threads,
    })
    .catch((error: unknown) => rethrowWithMinimumVersions(error, policy?.target));
  const { bytes, report, debugFile, symbolMap, debugCopy, origins, alternatives } = optimized;

  const result = { bytes, report: decodeJson(...report) } as Result;
  if (debugCopy) result.debugCopy = debugCopy;
  if (debugFile.length > 0) result.debugFile = debugFile;
  if ((policy.symbolMap ?? false) !== false) result.symbolMap = new TextDecoder().decode(symbolMap);
  if (map) {
    const rewritten = rewriteSourceMap(map, { input, output: bytes, origins, alternatives });
    result.sourceMap = typeof inputMap === "string" ? JSON.stringify(rewritten) : rewritten;
  }
  onProgress(1);
  return result;
}

async function translate(
  { engine, compiled, threads, onProgress }: Context,
  input: Uint8Array,
  policy: Policy = {},
): Promise<Translated> {
  const corePolicy = toCorePolicy(policy);
  const { fields, report } = await engine.enqueueCall(
    compiled,
    (binding) => binding.translate(input, corePolicy, onProgress),
    { codeSize: getCodeSize(input), threads },
  );
  const code = `export default{whittle:1,source:"${computeFingerprint(input)}",\n${new TextDecoder().decode(fields)}};\n`;
  onProgress(1);
  return { code, report: decodeJson(report) };
}

async function inspect({ engine, compiled }: Context, input: Uint8Array): Promise<Inspection> {
  const inspection = expandChains(decodeJson(await engine.enqueueCall(compiled, (binding) => binding.inspect(input))));
  return Object.assign(inspection, findMinimumVersions(inspection.neededFeatures));
}

async function readFacts({ engine, compiled }: Context, input: Uint8Array): Promise<Facts | null> {
  return decodeJson(await engine.enqueueCall(compiled, (binding) => binding.readFacts(input)));
}

function writeFacts(
  { engine, compiled }: Context,
  input: Uint8Array,
  facts: Facts | null,
): Promise<Uint8Array<ArrayBuffer>> {
  return engine.enqueueCall(compiled, (binding) => binding.writeFacts(input, facts));
}

/** Each operation takes the input bytes and one structured-cloneable argument. A result's `bytes` are transferred. */
export const operations = { optimize, translate, inspect, readFacts, writeFacts };

export type Operation = keyof typeof operations;
export type ArgumentOf<Name extends Operation> = Parameters<(typeof operations)[Name]>[2];
export type ResultOf<Name extends Operation> = Awaited<ReturnType<(typeof operations)[Name]>>;
