// The generator state of one dense function: `sourceLocal`, which holds a value that is read once, and
// `#convertedValues`, the expressions derived from that value.
import { BodyGenerator } from "../generator/body.mjs";
import { makeConstant } from "../generator/constants.mjs";
import { cloneNode, makeLocalGet, makeLocalSet, makeOp } from "../generator/tree.mjs";
import { isRef, NUMBERS } from "../generator/types.mjs";
import { convertValue } from "./conversions.mjs";

export class DenseBodyGenerator extends BodyGenerator {
  /** Expressions that are cloned at each use, so that only value numbering can detect their equality. */
  #convertedValues = [];

  constructor(module, params, results) {
    super(module, { signature: { params, results }, unusedParams: [...params.keys()] }, 0);
    this.prefersTypeConversions = this.random.nextBoolean(0.5);
  }

  /** Picks a parameter of `type`. Parameters are never written. */
  pickParam(type) {
    return this.random.pickItem(this.params.filter((candidate) => candidate.type === type));
  }

  /** Allocates `sourceLocal`, and returns the statement that reads `location` into it. */
  setSourceValue(location) {
    this.sourceLocal = this.addLocal(location.type);
    this.#convertedValues = [makeLocalGet(this.sourceLocal)];
    if (this.random.nextBoolean(0.2)) this.#convertedValues.push(location.makeRead());
    for (let remaining = this.random.nextIntegerBetween(1, 3); remaining > 0; remaining--)
      this.#convertedValues.push(
        convertValue(this, this.random.nextBoolean(0.6) ? makeLocalGet(this.sourceLocal) : this.pickConvertedValue()),
      );
    // Many rewrites require a value to have a single use.
    if (this.random.nextBoolean(0.5)) this.#convertedValues.shift();
    return makeLocalSet(this.sourceLocal, location.makeRead());
  }

  /** Returns a read or a conversion of `sourceLocal`, or an independent value if no conversion produces `type`. */
  pickConvertedValue(type) {
    const value = this.random.pickItem(this.#convertedValues.filter((candidate) => !type || candidate.type === type));
    if (value) return cloneNode(value);
    return (
      (this.#convertedValues.length > 0 && convertValue(this, this.pickConvertedValue(), type)) ||
      this.makeUnrelatedValue(type)
    );
  }

  /** Returns a parameter or a constant of `type`, which is independent of `sourceLocal`. */
  makeUnrelatedValue(type) {
    const param = this.random.nextBoolean(0.5) && this.pickParam(type);
    return param ? makeLocalGet(param) : { ...makeConstant(this.module, type), type };
  }

  /** Returns an i32 condition, usually derived from `sourceLocal`. */
  makeSourceCondition() {
    if (this.random.nextBoolean(0.25)) return makeLocalGet(this.pickParam("i32"));
    const value = this.pickConvertedValue();
    if (value.type === "i32") return value;
    return isRef(value.type) ? makeOp("i32", "ref.is_null", value) : convertValue(this, value, "i32");
  }

  /** Overrides `BodyGenerator.makeLeaf`, so that the general productions also read `sourceLocal`. */
  makeLeaf(type) {
    const isConvertible = NUMBERS.includes(type) || type === this.sourceLocal?.type;
    return isConvertible && this.random.nextBoolean(0.7) ? this.pickConvertedValue(type) : super.makeLeaf(type);
  }

  shouldOmitTrapGuard() {
    return this.random.nextBoolean(0.1);
  }
}
