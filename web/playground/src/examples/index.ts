import type { Policy } from "wasm-whittle";
import type { Source } from "../input";
import type { ViewId } from "../state/navigation";
import deadArguments from "./dead-arguments.wat?raw";
import facts from "./facts.wat?raw";
import guards from "./guards.wat?raw";
import lowering from "./lowering.wat?raw";
import mazeURL from "./maze.wasm?url&no-inline";
import referenceCounts from "./reference-counts.wat?raw";

export interface Example {
  id: string;
  title: string;
  summary: string;
  source: Source;
  policy: Policy;
  /** The view that opens initially. */
  view: ViewId;
  /** Initial pass filter of the Rewrites view. */
  pass?: string;
}

const createTextSource = (name: string, source: string): Source => ({
  kind: "text",
  name: `${name}.wat`,
  text: source,
});

async function fetchMaze(): Promise<Blob> {
  const response = await fetch(mazeURL);
  if (!response.ok) throw new Error(`cannot load the example: the server answered ${response.status}`);
  return response.blob();
}

export const defaultExample: Example = {
  id: "compiler-output",
  title: "Real compiler output",
  summary: "A maze solver in C++, with the standard library's containers, as Clang compiled it at -O2.",
  source: { kind: "binary", name: "maze.wasm", readFile: fetchMaze },
  policy: {},
  view: "overview",
};

export const examples: Example[] = [
  defaultExample,
  {
    id: "dead-arguments",
    title: "Dead arguments round a cycle",
    summary: "Two functions pass a value only to each other, so neither needs it.",
    source: createTextSource("dead-arguments", deadArguments),
    policy: {},
    view: "rewrites",
    pass: "dead-arguments",
  },
  {
    id: "facts",
    title: "Facts under the three policies",
    summary: "The compiler recorded that a value is below 10. Switch between ignore, hints and trust.",
    source: createTextSource("facts", facts),
    policy: {},
    view: "facts",
  },
  {
    id: "guards",
    title: "Guard relaxation",
    summary: "Casts that check more than their uses need. Compare “Traps never happen” on and off.",
    source: createTextSource("guards", guards),
    policy: { trapsNeverHappen: true },
    view: "rewrites",
    pass: "relax-guards",
  },
  {
    id: "reference-counts",
    title: "Reference counts",
    summary: "Redundant calls are removed when the policy names the functions that retain and release.",
    source: createTextSource("reference-counts", referenceCounts),
    policy: { refCounts: { retain: "retain", release: "release", releaseShared: "releaseShared" } },
    view: "rewrites",
    pass: "ref-counts",
  },
  {
    id: "lowering",
    title: "Lowering for JavaScript",
    summary: "64-bit arithmetic, bit counts and rounding, which JavaScript has no operators for.",
    source: createTextSource("lowering", lowering),
    policy: { lower: ["js"] },
    view: "lowered",
  },
];
