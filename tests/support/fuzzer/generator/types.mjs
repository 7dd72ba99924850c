// Value types are represented as WAT strings. `TypeRegistry` holds a module's defined types and their subtyping.
import { formatClause, makeField } from "./tree.mjs";

export const NUMBERS = ["i32", "i64", "f32", "f64"];
export const makeRefType = (heap, nullable = true) => (nullable ? `(ref null ${heap})` : `(ref ${heap})`);
export const isRef = (type) => type.startsWith("(");
export const isNullable = (type) => type.startsWith("(ref null");
export const isDefaultable = (type) => !isRef(type) || isNullable(type);
export const isInteger = (type) => type === "i32" || type === "i64";
export const isFloat = (type) => type === "f32" || type === "f64";
export const isPacked = (type) => type === "i8" || type === "i16";
export const getUnpackedType = (type) => (isPacked(type) ? "i32" : type);
export const getHeapType = (type) => type.slice(type.lastIndexOf(" ") + 1, -1);
export const getBitWidth = (type) => Number(type.slice(1));

const formatFieldType = ({ type, mutable }) => (mutable ? `(mut ${type})` : type);

export class TypeRegistry {
  /** The candidate types for locals, parameters and results. Repetition increases a type's weight. */
  pool = ["i32", "i32", "i32", "i32", "i32", "i64", "i64"];
  structs = [];
  arrays = [];
  signatures = [];
  fields = [];
  #parents = new Map(Object.entries({ eq: "any", i31: "eq", struct: "eq", array: "eq" }));

  constructor(random, features) {
    this.random = random;
    this.features = features;
    if (features.has("floats")) this.pool.push("f32", "f64");
    if (features.has("simd")) this.pool.push("v128", "v128");
    if (features.has("reference-types")) this.pool.push(makeRefType("extern"), makeRefType("func"));
    if (features.has("exceptions") && random.nextBoolean(0.5)) this.pool.push(makeRefType("exn"));
    if (features.has("gc")) {
      this.pool.push(
        makeRefType("any"),
        random.pickItem([
          makeRefType("eq"),
          makeRefType("eq", false),
          makeRefType("i31", false),
          makeRefType("struct"),
        ]),
      );
      for (let groups = random.nextIntegerBetween(1, 3); groups > 0; groups--) this.#addGroup();
    }
  }

  pickType() {
    return this.random.pickItem(this.pool);
  }

  /** Picks the result types of a function or block. */
  pickResults() {
    if (this.features.has("multi-value") && this.random.nextBoolean(0.3))
      return this.random.generateList(2, 3, () => this.pickType());
    return this.random.nextBoolean(0.7) ? [this.pickType()] : [];
  }

  /** Returns `heap` and its supertypes, nearest first. */
  getAncestors(heap) {
    return heap ? [heap, ...this.getAncestors(this.#parents.get(heap))] : [];
  }

  getTopType(heap) {
    return this.getAncestors(heap).at(-1);
  }

  isSubtype(sub, type) {
    if (sub === type) return true;
    if (!isRef(sub) || !isRef(type) || (isNullable(sub) && !isNullable(type))) return false;
    return this.getAncestors(getHeapType(sub)).includes(getHeapType(type));
  }

  addSignature(params, results, parent) {
    const signature = { name: `$t${this.signatures.length}`, params, results };
    const text = `(func${formatClause("param", params)}${formatClause("result", results)})`;
    signature.isOpen = Boolean(parent) || (this.features.has("gc") && this.random.nextBoolean(0.3));
    this.fields.push(
      makeField(`type ${signature.name} ${signature.isOpen ? `(sub ${parent?.name ?? ""} ${text})` : text}`),
    );
    this.#parents.set(signature.name, parent?.name ?? "func");
    this.signatures.push(signature);
    return signature;
  }

  #addGroup() {
    const texts = this.random.generateList(1, 3, () =>
      this.structs.length > 0 && this.random.nextBoolean(0.3) ? this.#addArray() : this.#addStruct(),
    );
    if (this.random.nextBoolean(0.5)) this.fields.push(makeField(`rec ${texts.map((text) => `(${text})`).join(" ")}`));
    else this.fields.push(...texts.map((text) => makeField(text)));
  }

  #pickField(ownerType) {
    const type = this.random.nextBoolean(0.25)
      ? this.random.pickItem(["i8", "i16", makeRefType(ownerType)])
      : this.pickType();
    return { type, mutable: this.random.nextBoolean(0.65) };
  }

  #addStruct() {
    const name = `$s${this.structs.length}`;
    const parent = this.random.nextBoolean(0.65)
      ? this.random.pickItem(this.structs.filter((struct) => !struct.isFinal))
      : undefined;
    const narrowField = (inherited) =>
      !inherited.mutable && this.isSubtype(makeRefType(parent.name), inherited.type)
        ? { type: makeRefType(name), mutable: false }
        : inherited;
    const fields = [
      ...(parent?.fields.map(narrowField) ?? []),
      ...this.random.generateList(parent ? 0 : 1, 2, () => this.#pickField(name)),
    ];
    const isFinal = this.random.nextBoolean(0.2);
    this.structs.push({ name, fields, isFinal });
    this.#registerType(name, parent?.name ?? "struct");
    const text = fields.map((fieldType) => ` (field ${formatFieldType(fieldType)})`).join("");
    return `type ${name} (sub${isFinal ? " final" : ""} ${parent?.name ?? ""} (struct${text}))`;
  }

  #addArray() {
    const name = `$a${this.arrays.length}`;
    const parent = this.random.nextBoolean(0.3) ? this.random.pickItem(this.arrays) : undefined;
    const element = parent?.element ?? this.#pickField(name);
    this.arrays.push({ name, element });
    this.#registerType(name, parent?.name ?? "array");
    return `type ${name} (sub ${parent?.name ?? ""} (array ${formatFieldType(element)}))`;
  }

  #registerType(name, parent) {
    this.#parents.set(name, parent);
    this.pool.push(makeRefType(name, this.random.nextBoolean(0.5)));
  }
}
