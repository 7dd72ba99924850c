// A module's memories, tables, globals, tags and segments. An import's name encodes the object that the host creates.
import { SCRATCH_SLOT_COUNT } from "./calls.mjs";
import { makeConstant } from "./constants.mjs";
import { makeField, makeOp } from "./tree.mjs";
import { isInteger, makeRefType, NUMBERS } from "./types.mjs";

const PASSIVE_BYTES = 48;

/** Defines or imports an entity, and randomly exports it. Returns whether it is visible to the host. */
export function addEntity(module, kind, name, type, { importAs, canExport = true, initializer = [] }) {
  if (importAs) module.imports.push(makeField(`import "${kind}" "${importAs}" (${kind} ${name} ${type})`));
  else module.fields.push({ ...makeField(`${kind} ${name} ${type}`), args: initializer });
  const isExported = canExport && module.random.nextBoolean(0.4);
  if (isExported) module.fields.push(makeField(`export "${name.slice(1)}" (${kind} ${name})`));
  return Boolean(importAs) || isExported;
}

function formatOffset(module, space, value) {
  const type = space.is64 ? "i64" : "i32";
  if (!module.features.has("extended-constants") || module.random.nextBoolean(0.7)) return `(${type}.const ${value})`;
  return `(offset (${type}.add (${type}.const ${value - 3}) (${type}.const 3)))`;
}

function generateDataString(random, length) {
  let text = "";
  while (text.length < length * 3) {
    const isZeros = random.nextBoolean(0.4);
    for (let remaining = random.nextIntegerBetween(1, 20); remaining > 0; remaining--)
      text += `\\${(isZeros ? 0 : random.nextIntegerBelow(256)).toString(16).padStart(2, "0")}`;
  }
  return `"${text.slice(0, length * 3)}"`;
}

export function addMemories(module) {
  const { random, features } = module;
  module.memories = random.generateList(1, features.has("multiple-memories") ? 3 : 1, (index) => {
    const memory = {
      name: `$m${index}`,
      is64: features.has("memory64") && random.nextBoolean(0.7),
      isShared: features.has("threads") && random.nextBoolean(0.5),
    };
    const type = `${memory.is64 ? "i64" : "i32"} 1 ${module.maxPageCount}${memory.isShared ? " shared" : ""}`;
    memory.isVisible = addEntity(module, "memory", memory.name, type, { importAs: random.nextBoolean(0.3) && type });
    return memory;
  });
  module.passiveData = [];
  for (let index = random.nextIntegerBelow(6); index > 0; index--) {
    if (features.has("bulk-memory") && random.nextBoolean(0.4)) {
      module.passiveData.push(`$d${index}`);
      module.fields.push(makeField(`data $d${index} ${generateDataString(random, PASSIVE_BYTES)}`));
      continue;
    }
    const memory = random.pickItem(module.memories);
    const start = random.nextBoolean(module.guardOmissionChance / 4)
      ? 65530 + random.nextIntegerBelow(12)
      : random.nextIntegerBelow(120);
    module.fields.push(
      makeField(
        `data (memory ${memory.name}) ${formatOffset(module, memory, start)} ${generateDataString(random, random.nextIntegerBelow(80))}`,
      ),
    );
  }
}

/**
 * Adds an out-of-bounds segment. A data segment traps after all element segments are applied; an element segment traps
 * before the later element segments are applied.
 */
function addTrappingSegment(module, addElementSegment) {
  const [memory] = module.memories;
  if (module.random.nextBoolean(0.7)) addElementSegment();
  else module.fields.push(makeField(`data (memory ${memory.name}) ${formatOffset(module, memory, 2 ** 20)} "x"`));
}

export function addTables(module) {
  const { random, features } = module;
  const addressable = module.functions.filter((candidate) => candidate.isAddressable);
  const hasReferences = features.has("reference-types");
  const formatElements = (functions) =>
    hasReferences && random.nextBoolean(0.3)
      ? `funcref ${functions.map(({ name }) => `(ref.func ${name})`).join(" ")}`
      : `func ${functions.map(({ name }) => name).join(" ")}`;
  const maxTableCount = hasReferences ? 2 : 1;
  module.tables = random.generateList(module.failsInstantiation ? maxTableCount : 1, maxTableCount, (index) => {
    const slots = random.generateList(1, 6, () => random.pickItem(addressable));
    const table = {
      name: `$table${index}`,
      slots,
      is64: features.has("memory64") && random.nextBoolean(0.4),
      isFixed: random.nextBoolean(0.5),
    };
    const size = slots.length + SCRATCH_SLOT_COUNT;
    const limits = `${table.is64 ? "i64" : "i32"} ${size} ${size + 4}`;
    const leaksFunctions = module.failsInstantiation && index === 0;
    const importAs = (leaksFunctions || random.nextBoolean(0.15)) && `${limits} #${index}`;
    const initializer =
      !importAs && features.has("typed-references") && random.nextBoolean(0.3)
        ? [makeConstant(module, makeRefType("func", false))]
        : [];
    addEntity(module, "table", table.name, `${limits} funcref`, { importAs, initializer });
    const addSegment = (start, functions) =>
      module.fields.push(
        makeField(
          `elem ${hasReferences ? `(table ${table.name})` : ""} ${formatOffset(module, table, start)} ${formatElements(functions)}`,
        ),
      );
    // The later element segments overwrite this segment's slots.
    if (random.nextBoolean(0.2)) addSegment(0, [random.pickItem(addressable)]);
    const split = random.nextIntegerBelow(slots.length);
    if (split > 0) addSegment(0, slots.slice(0, split));
    addSegment(split, slots.slice(split));
    if (leaksFunctions) addTrappingSegment(module, () => addSegment(size + 4, slots));
    // Null elements are significant if the table has a non-null initializer.
    if (hasReferences && random.nextBoolean(0.3))
      module.fields.push(
        makeField(`elem (table ${table.name}) ${formatOffset(module, table, slots.length)} funcref (ref.null func)`),
      );
    return table;
  });
  module.passiveElements = random.generateList(0, hasReferences ? 2 : 0, (index) => {
    module.fields.push(
      makeField(`elem $e${index} ${formatElements(random.generateList(4, 4, () => random.pickItem(addressable)))}`),
    );
    return `$e${index}`;
  });
}

function makeGlobalInitializer(module, type) {
  const { random, features } = module;
  const isReadable = (candidate) =>
    candidate.type === type && !candidate.isMutable && (candidate.isImported || features.has("gc"));
  const source = random.nextBoolean(0.5) && random.pickItem(module.globals.filter(isReadable));
  const first = source ? makeOp(type, `global.get ${source.name}`) : makeConstant(module, type);
  if (!isInteger(type) || !features.has("extended-constants") || random.nextBoolean(0.5)) return first;
  return makeOp(type, `${type}.${random.pickItem(["add", "sub", "mul"])}`, first, makeConstant(module, type));
}

export function addGlobals(module) {
  const { random, features } = module;
  module.globals = [];
  for (let index = random.nextIntegerBetween(1, 7); index > 0; index--) {
    const [name, type, isMutable] = [`$g${index}`, module.types.pickType(), random.nextBoolean(0.75)];
    const isFunction = module.exposesFunctions && module.types.isSubtype(type, makeRefType("func"));
    const canExport = (NUMBERS.includes(type) || isFunction) && (!isMutable || features.has("mutable-globals"));
    const isImported = canExport && !isFunction && random.nextBoolean(0.35);
    // Imports of the same type have the same name, and therefore alias.
    const importAs = isImported && `${type}${isMutable ? " mut" : ""}`;
    let initializer = isImported ? [] : [makeGlobalInitializer(module, type)];
    if (!isImported && features.has("gc") && random.nextBoolean(0.2)) {
      // Compilers build constants from parts, each in a separate global.
      addEntity(module, "global", `${name}_part`, type, { canExport: false, initializer });
      initializer = [makeOp(type, `global.get ${name}_part`)];
    }
    addEntity(module, "global", name, isMutable ? `(mut ${type})` : type, { importAs, canExport, initializer });
    module.globals.push({ name, type, isMutable, isImported, isWritten: isMutable && random.nextBoolean(0.85) });
  }
}

export function addTags(module) {
  const { random, features } = module;
  const hasExceptions = features.has("exceptions") || features.has("legacy-exceptions");
  module.tags = !hasExceptions
    ? []
    : random.generateList(1, 3, (index) => {
        const isImported = random.nextBoolean(0.3);
        const params = isImported ? ["i32"] : random.generateList(0, 2, () => module.types.pickType());
        const canExport = params.every((type) => NUMBERS.includes(type));
        // The type is explicit, because the assembler might otherwise choose a non-final type, which would not match
        // the host's tag.
        module.fields.push(makeField(`type $payload${index} (func (param ${params.join(" ")}))`));
        addEntity(module, "tag", `$tag${index}`, `(type $payload${index})`, {
          importAs: isImported && "i32",
          canExport,
        });
        return { name: `$tag${index}`, params };
      });
}
