// Expands `keptBy` paths. The engine serializes each link once, with the index of its predecessor.
import type { FunctionSize, Holder, Inspection } from "../inspection.js";

type Linked<Item> = Item & { holder?: number };

export interface CompactInspection extends Omit<Inspection, "functions"> {
  functions: Linked<Omit<FunctionSize, "keptBy">>[];
  holders: Linked<Holder>[];
}

/** The node count that a long `keptBy` path keeps at each end. Complete paths would be quadratic in the call depth. */
const endLinkCount = 24;

function appendLink(chain: Holder[], link: Holder): Holder[] {
  const middle = chain[endLinkCount];
  if (!middle || chain.length <= 2 * endLinkCount) return [...chain, link];
  const omitted: Holder = { kind: "omitted", count: middle.kind === "omitted" ? middle.count + 1 : 2 };
  return [...chain.slice(0, endLinkCount), omitted, ...chain.slice(endLinkCount + 2), link];
}

export function expandChains({ holders, functions, ...rest }: CompactInspection): Inspection {
  const chains: Holder[][] = [];
  const getChain = (holder: number | undefined) => (holder === undefined ? [] : (chains[holder] as Holder[]));
  for (const { holder, ...link } of holders) chains.push(appendLink(getChain(holder), link));
  return { ...rest, functions: functions.map(({ holder, ...entry }) => ({ ...entry, keptBy: getChain(holder) })) };
}
