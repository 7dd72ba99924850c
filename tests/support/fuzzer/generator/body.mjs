// The generator state of one function body. Productions (see productions.mjs) call it to generate their operands.
import { makeConstant } from "./constants.mjs";
import { cloneNode, getDescendants, makeField, makeLocalGet, makeOp, makeVoidOp, OTHER, VOID } from "./tree.mjs";
import { isDefaultable } from "./types.mjs";

const MAX_DEPTH = 7;

export class BodyGenerator {
  /** The labels in scope that any branch may target: `{ name, types }`. */
  labels = [];
  /** The labels of the `catch` arms in scope, for `rethrow`. */
  handlers = [];
  /** The number of enclosing `try` bodies. */
  tryDepth = 0;
  /** The maximum executions per call of the code being generated, and the estimated cost of one call. */
  executionCount = 1;
  cost = 0;
  declarations = [];
  #depth = 0;
  #labelCount = 0;
  #scopeUses = 0;
  #reusable = [];

  constructor(module, func, budget) {
    Object.assign(this, { module, func, budget, random: module.random, types: module.types });
    this.params = func.signature.params.map((type, index) => ({ name: `$p${index}`, type }));
    /** The variables that any code may read and write. */
    this.variables = this.params.filter((_, index) => !func.unusedParams.includes(index));
    const types = ["i32", ...this.random.generateList(0, 5, () => this.types.pickType())];
    for (const type of types.filter(isDefaultable)) this.variables.push(this.addLocal(type));
    /** A local that always holds a small, aligned base address. */
    this.base = this.addLocal("i32");
  }

  hasFeature(feature) {
    return this.module.features.has(feature);
  }

  /** Returns whether to omit one guard against a trap, with probability `module.guardOmissionChance`. */
  shouldOmitTrapGuard() {
    return this.random.nextBoolean(this.module.guardOmissionChance);
  }

  addLocal(type) {
    const local = { name: `$v${this.declarations.length}`, type };
    this.declarations.push(makeField(`local ${local.name} ${type}`));
    return local;
  }

  createLabel() {
    return `$l${this.#labelCount++}`;
  }

  /**
   * Records that the code being generated depends on the current scope, so that `cloneEarlierNode` does not copy it to
   * another scope.
   */
  recordScopeUse() {
    this.#scopeUses++;
  }

  /** Calls `makeContents` with `item` pushed on `stack`. */
  callWithPushedItem(stack, item, makeContents) {
    stack.push(item);
    const result = makeContents();
    stack.pop();
    return result;
  }

  pickLabel(isEligible = () => true) {
    this.recordScopeUse();
    return this.random.pickItem(this.labels.filter(isEligible));
  }

  pickVariable(isEligible = () => true) {
    const variable = this.random.pickItem(this.variables.filter(isEligible));
    if (variable && !isDefaultable(variable.type)) this.recordScopeUse();
    return variable;
  }

  /** Returns a variable read or a constant of `type`. */
  makeLeaf(type) {
    const variable =
      this.random.nextBoolean(0.75) && this.pickVariable((candidate) => this.types.isSubtype(candidate.type, type));
    return variable ? makeLocalGet(variable) : makeConstant(this.module, type);
  }

  makeValue(type) {
    if (this.budget <= 0 || this.random.nextIntegerBelow(MAX_DEPTH) < this.#depth - 1) return this.makeLeaf(type);
    return this.#applyProduction(type, this.module.getProductions(type)) ?? this.makeLeaf(type);
  }

  makeValues(types) {
    return types.map((type) => this.makeValue(type));
  }

  makeCondition() {
    return this.#applyProduction("i32", this.module.conditions) ?? this.makeLeaf("i32");
  }

  makeStatement() {
    const canRecurse = this.budget > 0 && this.#depth < MAX_DEPTH;
    const node = canRecurse && this.#applyProduction(VOID, this.module.getProductions(VOID));
    if (node) return node;
    const variable = this.pickVariable();
    return makeVoidOp(`local.set ${variable.name}`, this.makeLeaf(variable.type));
  }

  makeStatements(low = 0, high = 3) {
    return this.random.generateList(low, high, () => this.makeStatement());
  }

  /** Generates a block body: statements, then values of the types `results`. */
  makeArm(results) {
    return [
      ...this.makeStatements(results.length > 0 ? 0 : 1, results.length > 0 ? 2 : 3),
      ...this.makeValues(results),
    ];
  }

  /** Pops values of `types` from the stack, last first. */
  consumeValues(types) {
    return types.toReversed().map((type) => {
      const variable =
        this.random.nextBoolean(0.85) && this.pickVariable((candidate) => this.types.isSubtype(type, candidate.type));
      return makeOp(OTHER, variable ? `local.set ${variable.name}` : "drop");
    });
  }

  /** Clones a node of `type` that was generated earlier in this function, if any. */
  cloneEarlierNode(type) {
    const earlier = this.random.pickItem(this.#reusable.filter(({ node }) => node.type === type).slice(-6));
    if (!earlier || !this.tryAddCost(earlier.cost)) return undefined;
    this.budget -= getDescendants(earlier.node).length / 2;
    return cloneNode(earlier.node);
  }

  /** Adds `cost * executionCount` to `this.cost`. Returns false, and adds nothing, if the product exceeds 3000. */
  tryAddCost(cost) {
    if (cost * this.executionCount > 3000) return false;
    this.cost += cost * this.executionCount;
    return true;
  }

  #applyProduction(type, productions) {
    if (this.budget <= 0) return undefined;
    const [uses, cost] = [this.#scopeUses, this.cost];
    this.budget--;
    this.cost += this.executionCount;
    this.#depth++;
    let node;
    for (let attempt = 0; !node && attempt < 4; attempt++) {
      const production = this.random.pickWeightedItem(productions);
      if (!(production.hasEffects && this.func.isPure)) node = production.makeNode(this, type);
    }
    this.#depth--;
    if (node && uses === this.#scopeUses) this.#reusable.push({ node, cost: (this.cost - cost) / this.executionCount });
    return node;
  }
}
