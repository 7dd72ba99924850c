// The subset of the WebAssembly JS API that a module's glue code needs to run on the output of `wasm2js --emscripten`.

/** @typedef {import("../../npm/src/runtime/translation.js").Translation} Translation */
/** @typedef {Record<string, Record<string, any>>} Imports */

let highHalf = 0;
const tempRetImports = {
  getTempRet0: () => highHalf,
  setTempRet0: (/** @type {number} */ value) => {
    highHalf = value;
  },
};

/**
 * Wraps `hostFunction`, because wasm2js passes an i64 as two numbers and the glue code expects a `BigInt`.
 * @param {Function} hostFunction
 * @param {Translation["types"][number]} signature
 */
function legalizeI64Import(hostFunction, [params, results]) {
  if (![...params, ...results].includes("i64")) return hostFunction;
  return (/** @type {number[]} */ ...parts) => {
    const takePart = () => parts.shift() ?? 0;
    const result = hostFunction(
      ...params.map((type) => (type === "i64" ? BigInt(takePart() >>> 0) | (BigInt(takePart()) << 32n) : takePart())),
    );
    if (results[0] !== "i64") return result;
    highHalf = Number(BigInt.asIntN(32, result >> 32n));
    return Number(BigInt.asIntN(32, result));
  };
}

class Memory {
  /** @param {{ initial: number }} limits */
  constructor({ initial }) {
    this.buffer = new ArrayBuffer(initial * 2 ** 16);
  }
}

class Module {}

/**
 * @param {(imports: Imports) => object} instantiate The function that wasm2js generated.
 * @param {Pick<Translation, "types" | "imports">} translation
 */
export function createWebAssemblyApi(instantiate, { types, imports: declaredImports }) {
  class Instance {
    /** @param {Module} _ @param {Imports} imports */
    constructor(_, imports = {}) {
      /** @type {Imports} */
      const linked = { env: { ...tempRetImports } };
      for (const [moduleName, name, kind, type] of declaredImports) {
        const value = imports[moduleName]?.[name];
        linked[moduleName] ??= {};
        linked[moduleName][name] = kind === "function" ? legalizeI64Import(value, types[type] ?? [[], []]) : value;
      }
      this.exports = instantiate(linked);
    }
  }
  return {
    Module: Object.assign(Module, {
      imports: () => declaredImports.map(([module, name, kind]) => ({ module, name, kind })),
    }),
    Instance,
    Memory,
    RuntimeError: Error,
    compile: async () => new Module(),
    instantiate: async (/** @type {unknown} */ source, /** @type {Imports} */ imports) => {
      await undefined;
      const instance = new Instance(new Module(), imports);
      return source instanceof Module ? instance : { module: new Module(), instance };
    },
  };
}
