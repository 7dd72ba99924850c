import type { Plugin } from "esbuild";
import type { PluginOptions } from "./options.js";
import { createEsbuildEntry } from "./unplugin.js";

/** Optimizes the WebAssembly in an esbuild build. */
const whittle: (options?: PluginOptions) => Plugin = createEsbuildEntry;

export { whittle as default, whittle as "module.exports" };
