// Generated code is a tree, which is printed as WAT and reduced by the shrinker.
//
// A node's `type` is that of its single result, VOID if it has none, or OTHER. Its `args` run first. A
// structured instruction has `arms`, each a list of nodes under an optional keyword, and an `end`.

export const VOID = "";
export const OTHER = "*";

export const makeOp = (type, text, ...args) => ({ type, text, args });
export const makeVoidOp = (text, ...args) => makeOp(VOID, text, ...args);
/** Groups `nodes` without emitting an instruction. */
export const makeSequence = (type, nodes) => makeOp(type, "", ...nodes);
export const makeI32 = (value) => makeOp("i32", `i32.const ${value}`);
export const makeLocalGet = (local) => makeOp(local.type, `local.get ${local.name}`);
export const makeLocalSet = (local, value) => makeVoidOp(`local.set ${local.name}`, value);
/** Marks a node that ensures termination or determinism, so that the shrinker does not decompose it. */
export const markNodeEssential = (node) => ({ ...node, isEssential: true });

export const getResultType = (types) => (types.length > 1 ? OTHER : (types[0] ?? VOID));
export const formatClause = (keyword, types) => (types.length > 0 ? ` (${keyword} ${types.join(" ")})` : "");

export function makeStructuredOp(head, results, args, arms, { params = [], clauses = "", end = "end" } = {}) {
  const text = `${head}${formatClause("param", params)}${formatClause("result", results)}${clauses}`;
  return { type: getResultType(results), text, args, arms, end };
}

export const makeBlock = (label, results, body) => makeStructuredOp(`block ${label}`, results, [], [{ body }]);

export function makeIf(results, condition, body, otherwise) {
  return makeStructuredOp(
    "if",
    results,
    [condition],
    otherwise ? [{ body }, { keyword: "else", body: otherwise }] : [{ body }],
  );
}

/** Returns the lists of direct children of `node`. */
export const getChildLists = (node) => [node.args, ...(node.arms ?? []).map((arm) => arm.body)];

export function getDescendants(node, found = []) {
  for (const child of getChildLists(node).flat()) {
    found.push(child);
    getDescendants(child, found);
  }
  return found;
}

export function cloneNode(node) {
  const copy = { ...node, args: node.args.map(cloneNode) };
  if (node.arms) copy.arms = node.arms.map((arm) => ({ ...arm, body: arm.body.map(cloneNode) }));
  return copy;
}

/** Creates a module field. With a `body` it is a function, whose first nodes declare the locals. */
export const makeField = (text, body) => ({
  type: VOID,
  text,
  args: [],
  ...(body && { arms: [{ body }], isFunction: true }),
});

const isFoldable = (node) => !node.arms && node.text !== "" && node.args.every(isFoldable);
const printFoldedNode = (node) => `(${[node.text, ...node.args.map(printFoldedNode)].join(" ")})`;

// Structured instructions are printed flat, because the assembler does not accept the folded form of `try`.
function printNode(node, indent, lines) {
  if (isFoldable(node)) {
    lines.push(indent + printFoldedNode(node));
    return;
  }
  for (const arg of node.args) printNode(arg, indent, lines);
  if (node.text) lines.push(indent + (node.isFunction ? `(${node.text}` : node.text));
  for (const arm of node.arms ?? []) {
    if (arm.keyword) lines.push(indent + arm.keyword);
    for (const child of arm.body) printNode(child, `${indent}  `, lines);
  }
  if (node.arms) lines.push(indent + (node.isFunction ? ")" : node.end));
}

export function printModule(fields) {
  const lines = ["(module"];
  for (const node of fields) printNode(node, "  ", lines);
  return `${lines.join("\n")}\n)\n`;
}
