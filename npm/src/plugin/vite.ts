import type { Plugin } from "vite";
import type { PluginOptions } from "./options.js";
import { createViteEntry } from "./unplugin.js";

/** Optimizes the WebAssembly in a Vite build. */
const whittle: (options?: PluginOptions) => Plugin[] = createViteEntry;

export { whittle as default, whittle as "module.exports" };
