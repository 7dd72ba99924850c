// Identifies the imports that Run implements with WASI instead of stubs.
import type { ImportDescription } from "wasm-whittle";

export const isWasiImport = ({ kind, module }: ImportDescription): boolean =>
  kind === "function" && (module === "wasi_snapshot_preview1" || module === "wasi_unstable");

export const hasWasiImport = (imports: ImportDescription[], name: string): boolean =>
  imports.some((entry) => isWasiImport(entry) && entry.name === name);
