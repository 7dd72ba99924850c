// Runs a module in any engine, and records all host-observable behaviour. Import and export names encode their types,
// so a saved module can be replayed from only a seed.
import crc32 from "crc-32";
import { Random } from "../random.mjs";
import { pickInteger } from "./generator/constants.mjs";

const ROUNDS = 3;
const OBSERVED_BYTE_COUNT = 256;
const FLOATS = [0, -0, 1, -1, 0.5, -2.5, 3.5, 1e10, 2 ** 31, -(2 ** 63), 1e-40, Infinity, -Infinity, NaN];

/** The module whose exports are the imports from "subtyped". Only WebAssembly can create a function of a given type. */
export const SUBTYPED_EXPORTS_TEXT = `(module
  (type $base (sub (func (result i32))))
  (type $derived (sub $base (func (result i32))))
  (func (export "base") (type $base) (i32.const 1))
  (func (export "derived") (type $derived) (i32.const 2)))`;

class HostError extends Error {}

function generateArgument(random, type) {
  if (type === "i32") return Number(pickInteger(random, 32));
  if (type === "i64") return pickInteger(random, 64);
  return random.pickItem(type === "externref" ? [null, "a", "b", 7] : FLOATS);
}

/** Creates imports that return a different value on each lookup during instantiation. */
function createFreshImports() {
  let [functions, globals] = [0, 0];
  return {
    get function() {
      const id = ++functions;
      return () => id;
    },
    get global() {
      return ++globals;
    },
  };
}

export class Host {
  events = [];
  hasTrapped = false;
  hasOverflowed = false;
  #seed;
  #random;
  #closedWorld;
  #objects = new Map();
  /** An id for each function and object, in order of first observation. */
  #identities = new Map();
  #api;
  #tag;
  #entries = [];
  #reentries = 0;

  constructor(seed, closedWorld, api) {
    this.#api = api;
    this.#tag = new api.Tag({ parameters: ["i32"] });
    this.#seed = seed;
    this.#random = new Random(seed);
    this.#closedWorld = closedWorld;
  }

  runModule(module, descriptors, extraImports) {
    const imports = { host: this.#createHostFunctions(), memory: {}, table: {}, global: {}, tag: { i32: this.#tag } };
    Object.assign(imports, { fresh: createFreshImports() }, extraImports);
    for (const { module: kind, name } of descriptors) {
      if (name in imports[kind]) continue;
      imports[kind][name] = this.#createImport(kind, name.split(" "));
      this.#objects.set(`${kind} ${name}`, imports[kind][name]);
    }
    let exports;
    this.#recordOutcome("instantiate", () => {
      exports = new this.#api.Instance(module, imports).exports;
    });
    if (exports) this.#callExports(exports);
    // An instantiation that fails may have written functions to an imported table.
    if (!this.#closedWorld) this.#callTableEntries();
    for (const { buffer } of this.#getObjects(this.#api.Memory))
      this.events.push(`memory ${crc32.buf(new Uint8Array(buffer))}`);
  }

  /** Returns the recorded behaviour of the run. `hasFinished` is false if the run was interrupted. */
  getObservation(hasFinished) {
    return { events: this.events, hasTrapped: this.hasTrapped, hasTimedOut: !hasFinished || this.hasOverflowed };
  }

  #callExports(exports) {
    const functions = Object.entries(exports).filter(([, value]) => typeof value === "function");
    for (const [name, value] of Object.entries(exports))
      if (typeof value !== "function") this.#objects.set(name, value);
    this.events.push(
      `exports ${Object.keys(exports)} are ${this.#formatValue(Object.values(exports))} | ${this.#formatState()}`,
    );
    this.#entries = functions.filter(([name]) => name !== "refuel" && name !== "dump");
    for (let round = 0; round < ROUNDS; round++) {
      for (const entry of this.#entries) {
        exports.refuel?.();
        this.#reentries = 2;
        // Each call has its own seed, so its arguments do not change when the shrinker removes other exports.
        this.#callExport(entry, new Random(crc32.str(`${this.#seed} ${round} ${entry[0]}`)));
      }
      if (exports.dump) this.#recordOutcome("dump", exports.dump);
    }
  }

  #callTableEntries() {
    for (const table of this.#getObjects(this.#api.Table))
      for (const [slot, entry] of readSlots(table).entries())
        if (entry) this.#recordOutcome(`slot ${slot}`, () => entry(1, 2, 3, 4));
  }

  #createImport(kind, [type, ...rest]) {
    if (kind === "global")
      return new this.#api.Global({ value: type, mutable: rest[0] === "mut" }, generateArgument(this.#random, type));
    const size = type === "i64" ? BigInt : Number;
    const limits = { address: type, initial: size(rest[0]), maximum: size(rest[1]) };
    if (kind === "table") return new this.#api.Table({ element: "anyfunc", ...limits });
    const memory = new this.#api.Memory({ ...limits, shared: rest[2] === "shared" });
    new Uint8Array(memory.buffer).fill(0xa5, 0, OBSERVED_BYTE_COUNT);
    return memory;
  }

  #createHostFunctions() {
    const random = this.#random;
    const wrapWithLogging = (name, action) => (value) => {
      this.events.push(`${name} ${this.#formatValue(value)} | ${this.#formatState()}`);
      return action(value);
    };
    return {
      log: wrapWithLogging("log", () => {}),
      nextValue: wrapWithLogging("nextValue", () => generateArgument(random, "i32")),
      throw: wrapWithLogging("throw", (condition) => {
        if (condition)
          throw random.nextBoolean(0.5)
            ? new HostError()
            : new this.#api.Exception(this.#tag, [random.nextIntegerBelow(9)]);
      }),
      mutateHostState: wrapWithLogging("mutateHostState", () => this.#mutateState()),
      reenterModule: wrapWithLogging("reenterModule", () => {
        if (this.#entries.length > 0 && this.#reentries-- > 0) this.#callExport(random.pickItem(this.#entries), random);
        return random.nextIntegerBelow(4);
      }),
    };
  }

  #mutateState() {
    const random = this.#random;
    for (const { buffer } of this.#getObjects(this.#api.Memory))
      new Uint8Array(buffer).fill(random.nextIntegerBelow(256), 0, random.nextIntegerBelow(80));
    for (const global of this.#getObjects(this.#api.Global)) {
      const value = random.nextIntegerBelow(100);
      try {
        global.value = typeof global.value === "bigint" ? BigInt(value) : value;
      } catch {
        this.events.push("immutable");
      }
    }
    return random.nextIntegerBelow(4);
  }

  #callExport([name, entry], random) {
    const args = name
      .split(" ")
      .slice(1)
      .map((type) => generateArgument(random, type));
    this.#recordOutcome(`${name} (${this.#formatValue(args)})`, () => entry(...args));
  }

  #recordOutcome(description, action) {
    let outcome;
    try {
      outcome = `returns ${this.#formatValue(action())}`;
    } catch (error) {
      outcome = this.#describeError(error);
    }
    this.events.push(`${description} ${outcome} | ${this.#formatState()}`);
  }

  #describeError(error) {
    if (error instanceof this.#api.RuntimeError) {
      this.hasTrapped = true;
      return "traps";
    }
    // SpiderMonkey reports a stack overflow as an `InternalError`.
    if (error instanceof RangeError || error?.name === "InternalError") this.hasOverflowed = true;
    if (!(error instanceof this.#api.Exception)) return `throws ${error.constructor.name}`;
    const known = [this.#tag, ...this.#getObjects(this.#api.Tag)].map((tag) => error.is(tag));
    return `throws tag ${known.indexOf(true)}${known[0] ? ` of ${error.getArg(this.#tag, 0)}` : ""}`;
  }

  #formatValue(value) {
    if (Array.isArray(value)) return value.map((element) => this.#formatValue(element)).join(",");
    if (Object.is(value, -0)) return "-0";
    if (Object(value) !== value) return String(value);
    if (!this.#identities.has(value)) this.#identities.set(value, this.#identities.size);
    return `#${this.#identities.get(value)}${typeof value === "function" ? `/${value.length}` : ""}`;
  }

  #getObjects(kind) {
    return [...this.#objects.values()].filter((object) => object instanceof kind);
  }

  #formatState() {
    let state = "";
    for (const [name, object] of this.#objects) {
      if (object instanceof this.#api.Global) state += `${name}=${this.#formatValue(object.value)} `;
      else if (object instanceof this.#api.Table) state += `${name}=${this.#formatValue(readSlots(object))} `;
      else if (object instanceof this.#api.Memory)
        state += `${name}=${object.buffer.byteLength >> 16}:${crc32.buf(new Uint8Array(object.buffer, 0, OBSERVED_BYTE_COUNT))} `;
    }
    return state;
  }
}

function readSlots(table) {
  const index = typeof table.length === "bigint" ? BigInt : Number;
  return Array.from({ length: Number(table.length) }, (_, slot) => table.get(index(slot)));
}
