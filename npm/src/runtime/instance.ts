// Instantiation: matches imports to their types, and runs a translation's `link`.
import { LinkError, recordHostError, toHostError } from "./errors.js";
import * as helpers from "./helpers.js";
import { MemoryState } from "./memory.js";
import { getTranslation, type Module } from "./module.js";
import { Global, getState, getWrapper, Memory, Table, Tag } from "./objects.js";
import { type GlobalState, TableState, type TagState } from "./state.js";
import type { Descriptions, ExternalType, Translation } from "./translation.js";
import { decodeSignatures, decodeType, isSameType, isSubtype, type Signature } from "./types.js";
import { type Callable, callablesByExport, exportFunction, importFunction, toParts } from "./values.js";

export type Imports = Record<string, Record<string, unknown>>;

const isLittleEndian = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1;
const classes = { table: Table, memory: Memory, global: Global, tag: Tag };

function createState(types: Signature[], ...[kind, description]: ExternalType): unknown {
  if (kind === "memory") return new MemoryState(...description);
  if (kind === "table") return new TableState(description[0], description[1], decodeType(description[2], types));
  if (kind === "global")
    return { type: decodeType(description[0], types), isMutable: description[1], value: 0, high: 0 };
  return { type: types[description] };
}

/** Marks an allocation failure as a host error, so that it is not converted to an out-of-bounds trap. */
function createStateOrThrow(types: Signature[], ...externalType: ExternalType): unknown {
  try {
    return createState(types, ...externalType);
  } catch (thrown) {
    throw recordHostError(thrown);
  }
}

function matchesLimits(state: MemoryState | TableState, minimum: number, maximum: number | null): boolean {
  return state.size() >>> 0 >= minimum && (state.maximum ?? Infinity) <= (maximum ?? Infinity);
}

function importGlobal(value: unknown, [encoded, isMutable]: Descriptions["global"], types: Signature[]): unknown {
  const type = decodeType(encoded, types);
  if (value instanceof Global) {
    const global = getState<GlobalState>(value, Global);
    return global.isMutable === isMutable && (isMutable ? isSameType : isSubtype)(global.type, type) && global;
  }
  if (isMutable || (typeof type === "string" && typeof value !== (type === "i64" ? "bigint" : "number"))) return false;
  try {
    const [part, high] = toParts(value, type);
    return { type, isMutable, value: part, high };
  } catch {
    return false;
  }
}

/** Converts the import `value` to the representation of translated code. Returns false if its type does not match. */
function importValue(value: unknown, types: Signature[], ...[kind, description]: ExternalType): unknown {
  if (kind === "global") return importGlobal(value, description, types);
  if (kind === "function") {
    const type = types[description] as Signature;
    const callable = callablesByExport.get(value as object);
    return callable
      ? callable.type === type && callable
      : typeof value === "function" && importFunction(value as Callable, type);
  }
  if (!(value instanceof classes[kind])) return false;
  if (kind === "tag") return getState<TagState>(value, Tag).type === types[description] && getState(value, Tag);
  const state = getState<MemoryState & TableState>(value, classes[kind]);
  const isMatchingType =
    kind === "memory" ? state.pageSize === description[2] : isSameType(state.type, decodeType(description[2], types));
  return isMatchingType && matchesLimits(state, description[0], description[1]) && state;
}

type Exports = Record<string, unknown>;

/** An instantiation whose imports have been resolved and type-checked, and whose start function has not run. */
export class PendingInstantiation {
  readonly #translation: Translation;
  readonly #types: Signature[];
  readonly #values: unknown[];

  constructor(module: Module, imports?: Imports) {
    this.#translation = getTranslation(module);
    if (imports !== undefined && Object(imports) !== imports) throw new TypeError("the imports must be an object");
    if (!isLittleEndian) throw new LinkError("a translation needs a little-endian host");
    this.#types = decodeSignatures(this.#translation);
    this.#values = this.#translation.imports.map(([moduleName, name, ...externalType]) => {
      const moduleImports = imports?.[moduleName];
      if (Object(moduleImports) !== moduleImports)
        throw new TypeError(`the imports have no object ${JSON.stringify(moduleName)}`);
      const value = importValue(moduleImports?.[name], this.#types, ...externalType);
      if (!value)
        throw new LinkError(`the import ${JSON.stringify([moduleName, name])} is not a ${externalType[0]} of its type`);
      return value;
    });
  }

  instantiate(): Exports {
    let exported: unknown[];
    try {
      exported = this.#translation.link(helpers, {
        types: this.#types,
        values: this.#values,
        create: (...externalType) => createStateOrThrow(this.#types, ...externalType),
      });
    } catch (thrown) {
      throw toHostError(thrown);
    }
    const exports: Exports = Object.create(null);
    for (const [index, [name, kind]] of this.#translation.exports.entries()) {
      const state = exported[index] as Callable;
      exports[name] = kind === "function" ? exportFunction(state) : getWrapper<object>(state, classes[kind]);
    }
    return Object.freeze(exports);
  }
}

export class Instance {
  readonly #exports: Exports;

  constructor(module: Module, imports?: Imports | PendingInstantiation) {
    this.#exports = (
      imports instanceof PendingInstantiation ? imports : new PendingInstantiation(module, imports)
    ).instantiate();
  }

  get exports(): Exports {
    return this.#exports;
  }
}
