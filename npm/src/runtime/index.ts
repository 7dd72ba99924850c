// wasm-whittle/runtime: the WebAssembly JavaScript API for translated modules. It uses neither `eval` nor native
// WebAssembly.
import { CompileError, LinkError, RuntimeError } from "./errors.js";
import { type Imports, Instance, PendingInstantiation } from "./instance.js";
import { findTranslation, installedTranslations, isTranslation, Module, type Source } from "./module.js";
import { Exception, Global, JSTag, Memory, Table, Tag } from "./objects.js";
import type { Translation } from "./translation.js";

export type { Translation };

interface Instantiated {
  module: Module;
  instance: Instance;
}

async function instantiate(source: Source, imports?: Imports): Promise<Instantiated>;
async function instantiate(module: Module, imports?: Imports): Promise<Instance>;
async function instantiate(source: Source | Module, imports?: Imports): Promise<Instance | Instantiated> {
  const module = source instanceof Module ? source : await new Module(source);
  const instantiation = new PendingInstantiation(module, imports);
  // Glue code may finish initializing after this call and before the start function runs.
  await undefined;
  const instance = new Instance(module, instantiation);
  return module === source ? instance : { module, instance };
}

async function readResponse(source: Response | PromiseLike<Response>): Promise<ArrayBuffer> {
  const response = await source;
  const type = response.headers.get("Content-Type")?.trim().toLowerCase();
  if (!response.ok || type !== "application/wasm")
    throw new TypeError(
      `expected a successful application/wasm response; got status ${response.status} and type ${type}`,
    );
  return response.arrayBuffer();
}

const classes = { Module, Instance, Memory, Table, Global, Tag, Exception };
// Web IDL members are enumerable, and class members are not.
for (const [name, apiClass] of Object.entries(classes)) {
  for (const target of [apiClass, apiClass.prototype])
    for (const key of Object.getOwnPropertyNames(target))
      if (!(target === apiClass ? ["length", "name", "prototype"] : ["constructor"]).includes(key))
        Object.defineProperty(target, key, { enumerable: true });
  Object.defineProperty(apiClass.prototype, Symbol.toStringTag, { value: `WebAssembly.${name}`, configurable: true });
}

const constructors = { ...classes, CompileError, LinkError, RuntimeError };
const api = {
  ...constructors,
  JSTag,
  validate: (source: Source): boolean => findTranslation(source) !== undefined,
  compile: async (source: Source): Promise<Module> => new Module(source),
  instantiate,
  compileStreaming: async (source: Response | PromiseLike<Response>): Promise<Module> =>
    new Module(await readResponse(source)),
  instantiateStreaming: async (source: Response | PromiseLike<Response>, imports?: Imports): Promise<Instantiated> =>
    instantiate(await readResponse(source), imports),
  [Symbol.toStringTag]: "WebAssembly",
};
for (const key of [...Object.keys(constructors), Symbol.toStringTag])
  Object.defineProperty(api, key, { enumerable: false });

export { api as WebAssembly };

function canCompile(): boolean {
  try {
    return !!new globalThis.WebAssembly.Module(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0));
  } catch {
    return false;
  }
}

/**
 * Registers `translations` by the fingerprint of their original bytes. If the host has no `WebAssembly`, or forbids
 * compilation, the runtime replaces that global. Returns whether the runtime is the global `WebAssembly`.
 */
export function install(...translations: Translation[]): boolean {
  if (!translations.every(isTranslation))
    throw new TypeError("install takes the default exports of translated modules");
  for (const translation of translations) installedTranslations.set(translation.source, translation);
  if (!canCompile())
    Object.defineProperty(globalThis, "WebAssembly", { value: api, writable: true, configurable: true });
  return (globalThis.WebAssembly as unknown) === api;
}
