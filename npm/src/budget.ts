// Measures compressed sizes, and checks them against the size budget of the command or a plugin.
import { WhittleError } from "./errors.js";
import { formatInteger } from "./text.js";

const metrics = ["raw", "gzip", "brotli"] as const;
type Metric = (typeof metrics)[number];

/** The size in bytes under each compression method. */
export type Sizes = Record<Metric, number>;

/** The maximum size of a module: `"brotli=250kB"`, `{ brotli: "250kB" }`, or in bytes `{ brotli: 250_000 }`. */
export type Budget = string | Partial<Record<Metric, string | number>>;

const units = new Map(Object.entries({ "": 1, k: 1e3, m: 1e6, g: 1e9, ki: 2 ** 10, mi: 2 ** 20, gi: 2 ** 30 }));

function rejectBudget(message: string): never {
  throw new WhittleError({ code: "usage", message });
}

function parseSize(size: unknown): number {
  const [, amount, prefix = ""] = /^(\d+(?:\.\d+)?) *([kmg]i?)?b?$/.exec(String(size).trim().toLowerCase()) ?? [];
  if (amount === undefined) rejectBudget(`a budget's size must be like 250kB, 1.5MB, 64KiB or 90000, not "${size}"`);
  return Math.round(Number(amount) * (units.get(prefix) as number));
}

export function parseBudget(budget: Budget): Partial<Sizes> {
  const entries =
    typeof budget === "object"
      ? Object.entries(budget)
      : String(budget)
          .split(/,(?=\s*[a-z])/i)
          .map((part) => part.split(/=(.*)/s));
  return Object.fromEntries(
    entries.map(([name, size]) => {
      const metric = String(name).trim().toLowerCase();
      if (!metrics.includes(metric as Metric) || size === undefined)
        rejectBudget(`a budget must be raw=SIZE, gzip=SIZE or brotli=SIZE, not "${name}"`);
      return [metric, parseSize(size)];
    }),
  );
}

/**
 * Returns the size of `bytes` under `metric`. Uses typical levels for on-the-fly compression, because the maximum
 * levels are slower than the optimization.
 */
async function measureSize(bytes: Uint8Array, metric: Metric): Promise<number> {
  if (metric === "raw") return bytes.length;
  const zlib = process.getBuiltinModule("node:zlib");
  const { promisify } = process.getBuiltinModule("node:util");
  const compressed =
    metric === "gzip"
      ? promisify(zlib.gzip)(bytes, { level: 6 })
      : promisify(zlib.brotliCompress)(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 5 } });
  return (await compressed).length;
}

export async function measureSizes(bytes: Uint8Array): Promise<Sizes> {
  const [gzip, brotli] = await Promise.all([measureSize(bytes, "gzip"), measureSize(bytes, "brotli")]);
  return { raw: bytes.length, gzip, brotli };
}

/** Returns an error message for each of `limits` that `bytes` exceeds. `knownSizes` avoids compressing again. */
export async function findOverruns(bytes: Uint8Array, limits: Partial<Sizes>, knownSizes?: Sizes): Promise<string[]> {
  const overruns = Object.entries(limits).map(async ([metric, limit]) => {
    const size = knownSizes?.[metric as Metric] ?? (await measureSize(bytes, metric as Metric));
    const excess = `${formatInteger(size - limit)} over the budget of ${formatInteger(limit)}`;
    return size > limit ? [`its ${metric} size is ${formatInteger(size)} bytes, which is ${excess}`] : [];
  });
  return (await Promise.all(overruns)).flat();
}
