import type { WebpackPluginInstance } from "webpack";
import type { PluginOptions } from "./options.js";
import { unplugin } from "./unplugin.js";

/** Optimizes the WebAssembly in a webpack build. */
const whittle: (options?: PluginOptions) => WebpackPluginInstance = unplugin.webpack;

export { whittle as default, whittle as "module.exports" };
