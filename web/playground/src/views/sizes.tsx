// Raw, gzip and Brotli sizes of the input and the output.
import type { JSX } from "preact";
import { formatNumber, formatPercentChange, formatSize } from "../format";
import type { RunResult } from "../state/run";
import { type AsyncState, useAsync } from "../widgets/use-async";
import type { Compressor } from "../workers/compressor";
import { connectWorker } from "../workers/connect";

type Method = keyof Compressor;

/** Caches sizes by file, so that an input is compressed only once across runs. */
const sizeCache: Record<Method, WeakMap<Blob, number>> = {
  measureGzipSize: new WeakMap(),
  measureBrotliSize: new WeakMap(),
};

async function measureCompressedSize(method: Method, file: Blob, signal: AbortSignal): Promise<number> {
  if (!sizeCache[method].has(file)) {
    const worker = new Worker(new URL("../workers/compressor.ts", import.meta.url), { type: "module" });
    signal.addEventListener("abort", () => worker.terminate());
    const sizePromise = connectWorker<Compressor>(worker).then((compressor) => compressor[method](file));
    sizeCache[method].set(file, await sizePromise.finally(() => worker.terminate()));
  }
  return sizeCache[method].get(file) as number;
}

function Size({ label, value, error }: { label: string } & AsyncState<[number, number]>): JSX.Element {
  const [before, after] = value ?? [0, 0];
  return (
    <div title={value ? `${formatNumber(before)} → ${formatNumber(after)} bytes` : error}>
      <dt>{label}</dt>
      <dd>
        <strong class={after > before ? "increase" : "decrease"}>
          {value ? formatPercentChange(before, after) : error ? "?" : "…"}
        </strong>{" "}
        {value && (
          <span>
            {formatSize(before)} → {formatSize(after)}
          </span>
        )}
      </dd>
    </div>
  );
}

export function Sizes({ files: { input, output } }: Pick<RunResult, "files">): JSX.Element {
  const useSizes = (method: Method) =>
    useAsync(
      (signal) =>
        Promise.all([measureCompressedSize(method, input, signal), measureCompressedSize(method, output, signal)]),
      [output],
    );
  return (
    <dl class="sizes">
      <Size label="Raw" value={[input.size, output.size]} />
      <Size label="Gzip" {...useSizes("measureGzipSize")} />
      <Size label="Brotli" {...useSizes("measureBrotliSize")} />
    </dl>
  );
}
