// Converts the sections of a report to `SiteGroup`s, the common format of site lists.
import type { GuardReport, LoweredOperation, Report } from "wasm-whittle";
import type { ListedSite, SiteGroup } from "./sites";

const describeRequirement = ({ checked, use, needed }: GuardReport): string =>
  `It gave ${checked}, and ${use ?? "its uses"} needed ${needed}.`;
const toOffsetList = (offset: number | undefined): number[] | undefined =>
  offset === undefined ? undefined : [offset];

export function createRewriteGroups({ rewrites, guards = [] }: Report): SiteGroup[] {
  const getSiteKey = (site: { function?: number; offset?: number }) => `${site.function} ${site.offset}`;
  const requirements = new Map(guards.map((guard) => [getSiteKey(guard), describeRequirement(guard)]));
  const addRequirementNote = (site: ListedSite) => ({ ...site, note: requirements.get(getSiteKey(site)) });
  return rewrites.map((group) =>
    group.pass === "relax-guards" ? { ...group, sites: group.sites?.map(addRequirementNote) } : group,
  );
}

export function createKeptGroups({ guards = [], retains = [] }: Report): SiteGroup[] {
  const createGuardSite = (guard: GuardReport): ListedSite => ({
    function: guard.function,
    offset: guard.offset,
    before: `a check ${guard.outcome === "relaxed" ? "weakened from" : "for"} ${guard.checked}`,
    after: guard.reason as string,
    note: describeRequirement(guard),
    otherOffsets: toOffsetList(guard.useOffset),
    ifTrapsNeverHappen: guard.ifTrapsNeverHappen,
  });
  return [
    {
      id: "kept-guard",
      pass: "relax-guards",
      description: "A cast or null check stays.",
      sites: guards.filter(({ reason }) => reason).map(createGuardSite),
    },
    {
      id: "kept-retain",
      pass: "ref-counts",
      description: "A retain stays.",
      sites: retains.map(({ call, reason, obstacle, obstacleOffset, ...location }) => ({
        ...location,
        before: call,
        after: reason,
        note: obstacle && `In its way is ${obstacle}.`,
        otherOffsets: toOffsetList(obstacleOffset),
      })),
    },
  ];
}

export const createLoweredGroups = (lowered: LoweredOperation[]): SiteGroup[] =>
  lowered.map(({ operation, lowering, reason, sites }) => ({
    id: operation,
    pass: lowering,
    description: reason,
    sites,
  }));
