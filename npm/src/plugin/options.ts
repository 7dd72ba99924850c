import { type Budget, parseBudget } from "../budget.js";
import { rejectUnknownOptions } from "../options.js";
import type { Policy } from "../policy.js";

/** Globs, relative to the project's root, or regular expressions over absolute paths. */
export type FilePattern = string | RegExp | readonly (string | RegExp)[];

export type FilePolicy = Omit<Policy, "sourceMap" | "sourceMapURL" | "debugFileURL" | "symbolMap">;

export interface PluginOptions {
  /** One policy for all files, or a function from a file's absolute path to its policy. */
  policy?: FilePolicy | ((file: string) => FilePolicy | undefined);
  /** The build fails if a module exceeds this size limit. */
  budget?: Budget;
  /**
   * The files to optimize. The default is all files. For a matching script, it overrides the heuristics that skip
   * base64 modules.
   */
  include?: FilePattern;
  /** The files to skip. */
  exclude?: FilePattern;
  /** Whether the plugin optimizes modules. The default is true, except in development. */
  enabled?: boolean;
  /** Whether optimized modules are cached between builds. The default is true. */
  cache?: boolean;
  /** The cache directory. The default is `node_modules/.cache/wasm-whittle`. */
  cacheDir?: string;
  /** Receives the size summary of each file, instead of the bundler's logger. False disables logging. */
  log?: false | ((line: string) => void);
}

const optionNames = ["policy", "budget", "include", "exclude", "enabled", "cache", "cacheDir", "log"];

/** Throws for an unknown option or an invalid `budget`. */
export function validateOptions(options: PluginOptions): void {
  rejectUnknownOptions(options, optionNames);
  parseBudget(options.budget ?? {});
}
