// The values of `policy.lower`, with their labels for the policy panel. Links are validated against the same list.
import type { Lowering } from "wasm-whittle";

export const categories = ["Single operations", "Vectors", "Calls and exceptions", "Integers and constants"] as const;

interface LoweringDescription {
  category: (typeof categories)[number];
  label: string;
  hint: string;
}

const [operations, vectors, calls, integers] = categories;

export const lowerings: Record<Lowering, LoweringDescription> = {
  js: {
    category: operations,
    label: "For JavaScript",
    hint: "Replace operations such as 64-bit division, for a translator such as wasm2js.",
  },
  "sign-ext": { category: operations, label: "Sign extension", hint: "Use shifts, for engines without it." },
  "nontrapping-fptoint": {
    category: operations,
    label: "Saturating conversions",
    hint: "Use comparisons, for engines without them.",
  },
  "bulk-memory": {
    category: operations,
    label: "Bulk memory",
    hint: "Copy and fill with loops, for engines without it.",
  },
  simd: { category: vectors, label: "SIMD", hint: "Compute each lane by itself." },
  "relaxed-simd": { category: vectors, label: "Relaxed SIMD", hint: "Give one of the allowed results, in plain SIMD." },
  "multi-value": { category: calls, label: "Multiple values", hint: "Pass them in locals and private globals." },
  "tail-call": { category: calls, label: "Tail calls", hint: "Use loops and a trampoline, in constant stack." },
  "legacy-exceptions": {
    category: calls,
    label: "Legacy exceptions",
    hint: "Use try_table, for runtimes that have only that.",
  },
  "wide-arithmetic": { category: integers, label: "Wide arithmetic", hint: "Compute 128 bits in halves." },
  "extended-const": {
    category: integers,
    label: "Extended constants",
    hint: "Fold them, or compute them at the start.",
  },
};

export const loweringNames = Object.keys(lowerings) as Lowering[];

/** Whether `lowering` replaces a whole feature, and not single operations. */
export const isFeatureLowering = (lowering: Lowering): boolean => lowerings[lowering].category !== operations;
