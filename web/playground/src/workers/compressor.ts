// Measures compressed sizes. Runs in a separate worker, because Brotli can be slower than the optimizer.
import loadBrotli from "brotli-wasm";
import { exposeApi } from "./connect";

const compressor = {
  async measureGzipSize(file: Blob): Promise<number> {
    return (await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob()).size;
  },

  async measureBrotliSize(file: Blob): Promise<number> {
    return (await loadBrotli).compress(new Uint8Array(await file.arrayBuffer()), { quality: 9 }).length;
  },
};

export type Compressor = typeof compressor;
exposeApi(compressor);
