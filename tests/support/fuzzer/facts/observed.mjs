// Attaches facts that hold for one run. An instrumented copy of the module runs with the seed of the differential test,
// and the facts are the most precise that the values sampled by its probes allow.
import { parse, print } from "@bytecodealliance/jco";
import { Random } from "../../random.mjs";
import { observeRun } from "../node-engine.mjs";
import { toFactsInteger } from "./random.mjs";
import { countImportedFunctions, listInstructions, loadPackage } from "./sites.mjs";

const NUMBERS = ["i32", "i64", "f32", "f64"];
const PROBES = [
  ...["i32", "i64"].map(
    (type) => `(import "probe" "recordValue" (func $probe.${type} (param ${type} i32) (result ${type})))`,
  ),
  ...["i32", "i64"].map(
    (t) => `(import "probe" "recordPair" (func $probe.pair.${t} (param ${t} ${t} i32) (result ${t} ${t})))`,
  ),
];
const COMPARES = /^\w+\.(eqz?|ne|[lg][te](_[su])?)$/;
const OPERATIONS = { add: (a, b) => a + b, sub: (a, b) => a - b, mul: (a, b) => a * b };
const RELATIONS = {
  eq: ([a, b]) => a === b,
  ne: ([a, b]) => a !== b,
  lt_s: ([a, b]) => a < b,
  le_s: ([a, b]) => a <= b,
  lt_u: ([a, b]) => BigInt.asUintN(64, a) < BigInt.asUintN(64, b),
  le_u: ([a, b]) => BigInt.asUintN(64, a) <= BigInt.asUintN(64, b),
};

function computeRange(numbers) {
  const sorted = numbers.toSorted((a, b) => Number(a - b));
  return { min: toFactsInteger(sorted[0]), max: toFactsInteger(sorted.at(-1)) };
}

const getBitWidth = (type) => Number(type.slice(1));

function inferIntegerFact(random, width, samples) {
  const signed = [...new Set(samples)].map(BigInt);
  const unsigned = signed.map((number) => BigInt.asUintN(getBitWidth(width), number));
  if (signed.length <= 8 && random.nextBoolean(0.3))
    return { oneOf: unsigned.map((bits) => ({ kind: "integer", width, bits: toFactsInteger(bits) })) };
  const knownZero = toFactsInteger(BigInt.asUintN(getBitWidth(width), ~unsigned.reduce((a, b) => a | b)));
  const parts = {
    unsigned: computeRange(unsigned),
    signed: computeRange(signed),
    bits: { knownZero, knownOne: toFactsInteger(unsigned.reduce((a, b) => a & b)) },
    nonzero: !signed.includes(0n),
  };
  return { integer: { width, ...Object.fromEntries(random.pickSubset(Object.entries(parts), 0.5)) } };
}

function classifyFloat(type, number) {
  if (Number.isNaN(number)) return "nan";
  const size = Math.abs(number);
  const finite = size < 2 ** (type === "f32" ? -126 : -1022) ? "subnormal" : "normal";
  return (
    (number < 0 || Object.is(number, -0) ? "-" : "+") + (size === 0 ? "0" : size === Infinity ? "infinity" : finite)
  );
}

function inferValueFact(random, type, samples) {
  if (type[0] === "i") return inferIntegerFact(random, type, samples);
  if (type[0] === "f")
    return { float: { type, classes: [...new Set(samples.map((number) => classifyFloat(type, number)))] } };
  return new Set(samples).size > 1 ? {} : { reference: { nullness: samples[0] ? "alwaysNull" : "nonNull" } };
}

function inferWrapFact(type, operation, pairs) {
  const isExact = (truncate) =>
    pairs.every((pair) => {
      const result = operation(...pair.map((number) => truncate(getBitWidth(type), number)));
      return result === truncate(getBitWidth(type), result);
    });
  return { noSignedWrap: isExact(BigInt.asIntN), noUnsignedWrap: isExact(BigInt.asUintN) };
}

class Instrumenter {
  /** For each probe, its `samples` and the `reportSamples` callback that converts them to facts. */
  probes = [];

  constructor(random) {
    this.random = random;
  }

  /** Registers a probe with the callback `report`, and returns the instructions that call the probe import `name`. */
  addProbe(name, report) {
    // Floats are passed as bits, because JavaScript would quiet a signalling NaN.
    if (name[0] === "f") {
      const integer = `i${getBitWidth(name)}`;
      const [Bits, Floats] = name === "f32" ? [Int32Array, Float32Array] : [BigInt64Array, Float64Array];
      const call = this.addProbe(integer, (samples) => report([...new Floats(Bits.from(samples).buffer)]));
      return `${integer}.reinterpret_${name} ${call} ${name}.reinterpret_${integer}`;
    }
    return `i32.const ${this.probes.push({ samples: [], report }) - 1} call $probe.${name}`;
  }

  /** Returns `line` with probes added. `types` maps a variable's kind and index to its type. */
  instrumentLine(line, { site }, body, types) {
    const { random } = this;
    const [op, name] = line.trim().split(" ");
    const [prefix, action] = op.split(".");
    const createReporter = (type) => (samples) =>
      body.expressions.push({ site: { ...site, result: 0 }, value: inferValueFact(random, type, samples) });
    if (!random.nextBoolean(0.5)) return line;
    if (/^(load|store)/.test(action)) body.accesses.push({ site, inBounds: true });
    if (op === "local.get" || op === "global.get") {
      const type = types.get(`${prefix} ${name}`);
      if (NUMBERS.includes(type)) return `${line} ${this.addProbe(type, createReporter(type))}`;
      return type?.includes("ref")
        ? `${line} ${line} ref.is_null ${this.addProbe("i32", createReporter("ref"))} drop`
        : line;
    }
    if (!NUMBERS.includes(prefix) || /store|reinterpret/.test(op)) return line;
    if (prefix[0] === "i" && action in OPERATIONS && random.nextBoolean(0.6)) {
      const reportSamples = (pairs) =>
        body.arithmetic.push({ site, ...inferWrapFact(prefix, OPERATIONS[action], pairs) });
      return `${this.addProbe(`pair.${prefix}`, reportSamples)} ${line}`;
    }
    const type = COMPARES.test(op) ? "i32" : prefix;
    return `${line} ${this.addProbe(type, createReporter(type))}`;
  }

  /** Returns the probe calls that sample `params` at function entry. */
  instrumentParameters(params, at, facts, body) {
    const singles = params.map((type, index) => {
      if (!NUMBERS.includes(type) || !this.random.nextBoolean(0.4)) return "";
      const reportSamples = (samples) =>
        facts.parameters.push({ index, value: inferValueFact(this.random, type, samples) });
      return `local.get ${index} ${this.addProbe(type, reportSamples)} drop`;
    });
    const [type, other] = params;
    if (type !== other || !/^i\d/.test(type)) return singles.join(" ");
    const createOperand = (index) => ({ kind: "value", of: "parameter", function: at.function, index });
    const reportRelations = (pairs) => {
      for (const [kind, holds] of Object.entries(RELATIONS))
        if (pairs.every(holds)) body.relations.push({ at, left: createOperand(0), kind, right: createOperand(1) });
    };
    return `${singles.join(" ")} local.get 0 local.get 1 ${this.addProbe(`pair.${type}`, reportRelations)} drop drop`;
  }
}

/** Parses the types in a function's `param` or `local` list. A reference type is `(ref` or ends in `ref`. */
function parseTypes(text, keyword) {
  const list = new RegExp(`\\(${keyword} ((?:\\w+ ?|\\(ref [^)]*\\) ?)*)\\)`).exec(text)?.[1] ?? "";
  return list
    .replace(/(?<=\(ref)[^)]*\)/g, "")
    .split(" ")
    .filter(Boolean);
}

/** Imports the probes as the first functions, and shifts the other function indices. */
function insertProbes([header, ...fields]) {
  const shiftIndices = (indices) => indices.replace(/\d+/g, (index) => Number(index) + PROBES.length);
  const rest = fields.join("\n").replace(/(?<=(call|func|start))( \d+)+/g, shiftIndices);
  return [header, ...PROBES, rest].join("\n");
}

export async function attachObservedFacts(bytes, seed) {
  const flat = await print(bytes);
  const instrumenter = new Instrumenter(new Random(seed));
  const facts = { functions: [], bodies: [] };
  const declared = flat.matchAll(/\(global \(;(\d+);\) (?:\(mut )?(\(ref|\w+)/g);
  const globals = [...declared].map(([, number, type]) => [`global ${number}`, type]);
  let index = countImportedFunctions(bytes);
  const fields = flat.split(/\n(?= {2}\()/);
  for (const [fieldIndex, field] of fields.entries()) {
    if (!field.startsWith("  (func ")) continue;
    const instructions = await listInstructions(bytes, index);
    const functionFacts = { index, parameters: [] };
    const body = { function: index++, expressions: [], relations: [], accesses: [], arithmetic: [] };
    facts.functions.push(functionFacts);
    facts.bodies.push(body);
    const lines = field.split("\n");
    const start = lines.findIndex((line) => !/^\s*[()]/.test(line));
    if (start < 0) continue;
    const params = parseTypes(lines[0], "param");
    const locals = [...params, ...parseTypes(lines[1], "local")].map((type, number) => [`local ${number}`, type]);
    const types = new Map([...globals, ...locals]);
    const code = lines
      .slice(start)
      .map((line, i) => instrumenter.instrumentLine(line, instructions[i] ?? {}, body, types));
    const entry = instrumenter.instrumentParameters(params, instructions[0].site, functionFacts, body);
    fields[fieldIndex] = [...lines.slice(0, start), entry, ...code].join("\n");
  }

  const { probes } = instrumenter;
  const probe = {
    recordValue: (value, id) => probes[id].samples.push(value) && value,
    recordPair: (left, right, id) => probes[id].samples.push([BigInt(left), BigInt(right)]) && [left, right],
  };
  const instrumented = new WebAssembly.Module(await parse(insertProbes(fields)));
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(bytes));
  const { hasTimedOut, hasTrapped } = observeRun(instrumented, imports, {
    seed,
    timeout: 3000,
    extraImports: { probe },
  });
  if (hasTimedOut) return bytes;
  for (const { samples, report } of probes) if (samples.length > 0) report(samples);
  if (hasTrapped) for (const body of facts.bodies) body.accesses = [];
  return (await loadPackage()).writeFacts(bytes, facts);
}
