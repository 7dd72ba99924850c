// A Cloudflare Worker that responds with the optimized request body. The URL path selects the method.
import { createOptimizer, initialize, optimize } from "wasm-whittle";
import wasmModule from "wasm-whittle/whittle.wasm";
import fullModule from "wasm-whittle/whittle-full.wasm";

const withoutEngine = await optimize(new Uint8Array()).catch((error) => error);
await initialize({ wasmModule });

const routes = {
  "/direct": optimize,
  "/lowered": (input) => optimize(input, { lower: ["simd"] }),
  "/full-variant": (input) => initialize({ wasmModule: fullModule }).then(() => routes["/lowered"](input)),
  "/in-worker": (input) => createOptimizer().optimize(input),
  "/without-engine": () => Promise.reject(withoutEngine),
};

export default {
  async fetch(request) {
    try {
      return new Response((await routes[new URL(request.url).pathname](await request.blob())).bytes);
    } catch ({ code, message }) {
      return new Response(`${code}: ${message}`, { status: 400 });
    }
  },
};
