import type { Plugin } from "rolldown";
import type { PluginOptions } from "./options.js";
import { unplugin } from "./unplugin.js";

/** Optimizes the WebAssembly in a Rolldown build. */
const whittle: (options?: PluginOptions) => Plugin[] = unplugin.rolldown;

export { whittle as default, whittle as "module.exports" };
