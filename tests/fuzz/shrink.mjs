// Reduces a failing test case while it stays valid and its failure `kind` is unchanged.
import { SIZE_GUARD } from "../support/fuzzer/cases.mjs";
import { getChildLists, getDescendants, makeOp, OTHER, VOID } from "../support/fuzzer/generator/tree.mjs";
import { getHeapType, isNullable, isRef } from "../support/fuzzer/generator/types.mjs";

/** Removes ranges of `items` that satisfy `isRemovable`, longest first, wherever `stillFails()` holds afterwards. */
async function removeItems(items, isRemovable, stillFails) {
  let hasShrunk = false;
  for (let length = Math.ceil(items.length / 2); length > 0; length >>= 1) {
    for (let end = items.length; end > 0; end -= length) {
      const start = Math.max(0, end - length);
      const run = items.slice(start, end);
      const kept = run.filter((item) => !isRemovable(item));
      if (kept.length === run.length) continue;
      items.splice(start, run.length, ...kept);
      if (await stillFails()) hasShrunk = true;
      else items.splice(start, kept.length, ...run);
    }
  }
  return hasShrunk;
}

function getSimplestValues(type) {
  if (type === VOID || type === OTHER) return [];
  if (isRef(type)) return isNullable(type) ? [makeOp(type, `ref.null ${getHeapType(type)}`)] : [];
  return (type === "v128" ? ["i64x2 0 0"] : ["0", "1"]).map((value) => makeOp(type, `${type}.const ${value}`));
}

/** Returns smaller nodes that may replace `node`. */
function getReplacements(node) {
  if (node.isFunction) {
    const hasBody = node.arms[0].body.length > 1;
    return hasBody ? [{ ...node, arms: [{ body: [makeOp(OTHER, "unreachable")] }] }] : [];
  }
  const children = getDescendants(node);
  if (children.length === 0) return /^(local|global)\.get|^call/.test(node.text) ? getSimplestValues(node.type) : [];
  if (node.isEssential) return getSimplestValues(node.type);
  const arms = (node.arms ?? []).map(({ body }) => makeOp(node.type, "", ...body));
  const parts =
    node.type === OTHER
      ? []
      : children.filter((candidate) => candidate.type === node.type && !candidate.isEssential).slice(0, 4);
  const drops =
    node.type === VOID && node.text !== "drop" ? node.args.filter((arg) => arg.args.length > 0 || arg.arms) : [];
  return [
    ...getSimplestValues(node.type),
    ...arms,
    ...parts,
    ...drops.filter((arg) => arg.type).map((arg) => makeOp(VOID, "drop", arg)),
  ];
}

async function shrinkList(nodes, stillFails) {
  // Sequences of at most one node are flattened, so that their contents can be removed individually.
  for (let index = nodes.length - 1; index >= 0; index--)
    if (nodes[index].text === "" && nodes[index].args.length < 2) nodes.splice(index, 1, ...nodes[index].args);
  let hasShrunk = await removeItems(nodes, (node) => node.type === VOID, stillFails);
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index];
    for (const smaller of getReplacements(node)) {
      nodes[index] = smaller;
      if (await stillFails()) break;
      nodes[index] = node;
    }
    hasShrunk ||= nodes[index] !== node;
    if (!nodes[index].isOpaque)
      for (const list of getChildLists(nodes[index])) hasShrunk = (await shrinkList(list, stillFails)) || hasShrunk;
  }
  return hasShrunk;
}

/** Shrinks `fields` in place. */
export async function shrinkModule(fields, stillFails) {
  while (await shrinkList(fields, stillFails));
}

/** Removes the fields of `policy` that the failure does not require. `fails(policy)` tests a candidate. */
export async function shrinkPolicy(policy, fails) {
  const plain = { disable: policy.disable?.filter((id) => id === SIZE_GUARD) };
  let smallest = policy;
  for (const name of Object.keys(policy).filter((candidate) => candidate !== "level")) {
    const candidate = { ...smallest, [name]: plain[name] };
    if (await fails(candidate)) smallest = candidate;
  }
  return smallest;
}

/** Returns a minimal set of pass and rule ids that reproduces the failure when all others are disabled. */
export async function bisectPasses(policy, passIds, fails) {
  const candidates = passIds.filter((id) => id !== SIZE_GUARD && !policy.disable?.includes(id));
  const needed = [...candidates];
  const getDisabledIds = () => [...(policy.disable ?? []), ...candidates.filter((id) => !needed.includes(id))];
  await removeItems(
    needed,
    () => true,
    () => fails({ ...policy, disable: getDisabledIds() }),
  );
  return needed;
}
