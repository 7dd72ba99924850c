import { defineConfig } from "vite";

// "wasm-whittle" resolves to npm/dist, through the exports of the repository's own package.json.
export default defineConfig({
  base: "./",
  worker: { format: "es" },
  // These packages load WebAssembly relative to their script URLs, so the development server must not pre-bundle them.
  optimizeDeps: { exclude: ["brotli-wasm", "@bytecodealliance/jco-transpile"] },
  // CodeMirror accounts for most of the main chunk.
  build: { chunkSizeWarningLimit: 700 },
});
