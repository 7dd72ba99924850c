import type { RspackPluginInstance } from "@rspack/core";
import type { PluginOptions } from "./options.js";
import { unplugin } from "./unplugin.js";

/** Optimizes the WebAssembly in an Rspack build. */
const whittle: (options?: PluginOptions) => RspackPluginInstance = unplugin.rspack;

export { whittle as default, whittle as "module.exports" };
