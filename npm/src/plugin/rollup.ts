import type { Plugin } from "rollup";
import type { PluginOptions } from "./options.js";
import { unplugin } from "./unplugin.js";

/** Optimizes the WebAssembly in a Rollup build. */
const whittle: (options?: PluginOptions) => Plugin[] = unplugin.rollup;

export { whittle as default, whittle as "module.exports" };
