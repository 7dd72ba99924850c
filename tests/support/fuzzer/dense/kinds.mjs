// The kinds of storage that a dense function reads. `prepare(module)` adds the module fields that a kind needs, and
// returns `createLocationSet(generator)`, which returns one function's `locationSet`:
//
//   pickLocation()        a location, `{ type, makeRead(), makeWrite(value) }`.
//                         Locations often alias. `makeWrite` is optional.
//   setUp                 the function's first statements
//   makeClobber()         a statement that may write the locations indirectly
//   makeObservations(generator)
//                         values to log and statements, for the observer function
import { prepareCalls } from "./calls.mjs";
import { prepareMemory } from "./memory.mjs";
import { prepareObjects } from "./objects.mjs";
import { prepareGlobals, prepareTables } from "./variables.mjs";

export const KINDS = [
  { weight: 10, prepare: prepareMemory },
  { weight: 3, prepare: prepareCalls },
  { weight: 2, prepare: prepareGlobals },
  { weight: 1, prepare: prepareTables, requiredFeature: "reference-types" },
  { weight: 5, prepare: prepareObjects, requiredFeature: "gc" },
];
