/** Returns a copy of `list` with `item` added or removed, or `undefined` (the policy default) if that is empty. */
export function toggleItem<Item>(
  list: readonly Item[] | undefined,
  item: Item,
  isIncluded: boolean,
): Item[] | undefined {
  const next = [...(list ?? []).filter((other) => other !== item), ...(isIncluded ? [item] : [])];
  return next.length > 0 ? next : undefined;
}
