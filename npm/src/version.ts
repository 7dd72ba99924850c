declare const WHITTLE_VERSION: string;

/** Defined at build time by scripts/bundle.ts, from package.json. */
export const version: string = WHITTLE_VERSION;
