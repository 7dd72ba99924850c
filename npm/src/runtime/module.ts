// A `Module` wraps a translation, which is passed directly or looked up by its original bytes.
import { computeFingerprint } from "../fingerprint.js";
import { CompileError } from "./errors.js";
import { readForwardingModule } from "./forwarding.js";
import { decode } from "./helpers.js";
import type { Kind, Translation } from "./translation.js";

export type Source = Translation | ArrayBuffer | ArrayBufferView;

/** Keyed by the fingerprint of the original bytes. */
export const installedTranslations: Map<string, Translation> = new Map();
const translations = new WeakMap<object, Translation>();

export const isTranslation = (value: unknown): value is Translation => (value as Translation)?.whittle === 1;

export function findTranslation(source: Source): Translation | undefined {
  if (isTranslation(source)) return source;
  // `instanceof` would reject a buffer from another realm.
  if (!ArrayBuffer.isView(source) && !Object.prototype.toString.call(source).endsWith("ArrayBuffer]"))
    throw new TypeError(`source must be a translation, an ArrayBuffer or a view; got ${typeof source}`);
  const bytes = ArrayBuffer.isView(source)
    ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(source);
  return installedTranslations.get(computeFingerprint(bytes)) ?? readForwardingModule(bytes);
}

export function getTranslation(module: unknown): Translation {
  const translation = translations.get(module as object);
  if (!translation) throw new TypeError("the value is not a WebAssembly.Module");
  return translation;
}

export class Module {
  constructor(source: Source) {
    const translation = findTranslation(source);
    if (!translation) throw new CompileError("WebAssembly is disabled, and no translation of these bytes is installed");
    translations.set(this, translation);
  }

  static imports(module: Module): { module: string; name: string; kind: Kind }[] {
    return getTranslation(module).imports.map(([from, name, kind]) => ({ module: from, name, kind }));
  }

  static exports(module: Module): { name: string; kind: Kind }[] {
    return getTranslation(module).exports.map(([name, kind]) => ({ name, kind }));
  }

  static customSections(module: Module, name: string): ArrayBuffer[] {
    if (name === undefined) throw new TypeError("customSections needs the name of a section");
    const matchingSections = getTranslation(module).customSections.filter(
      ([sectionName]) => sectionName === String(name),
    );
    return matchingSections.map(([, contents]) => decode(contents).buffer);
  }
}
