export { type InitializeOptions, initialize } from "./engine/module.js";
export { type ErrorCode, WhittleError } from "./errors.js";
export type { Input } from "./input.js";
export type * from "./inspection.js";
export { createOptimizer, type JobOptions, type Optimizer, type OptimizerOptions } from "./jobs/optimizer.js";
export { inspect, type OptimizeOptions, optimize } from "./optimize.js";
export type { FilePattern, FilePolicy, PluginOptions } from "./plugin/options.js";
export type * from "./policy.js";
export type * from "./report.js";
