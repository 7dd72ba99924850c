import * as z from "zod/mini";
import { loweringNames } from "../lowerings";

const namesSchema = z.array(z.string());

/** The policy fields that links and `sessionStorage` contain: all that have a control, except the source map. */
export const PolicySchema = z.partial(
  z.object({
    level: z.enum(["O0", "O1", "O2", "O3", "Os", "Oz"]),
    outline: z.enum(["cheap", "all"]),
    converge: z.boolean(),
    lower: z.array(z.enum(loweringNames)),
    target: namesSchema,
    facts: z.enum(["ignore", "hints", "trust"]),
    trapsNeverHappen: z.boolean(),
    closedWorld: z.boolean(),
    privateStack: z.boolean(),
    refCounts: z.object({ retain: z.string(), release: z.string(), releaseShared: z.optional(z.string()) }),
    keepExports: namesSchema,
    dropExports: namesSchema,
    noInline: namesSchema,
    debug: z.enum(["strip", "names", "lines"]),
    stripSections: namesSchema,
    disable: namesSchema,
    report: z.enum(["summary", "full"]),
  }),
);
