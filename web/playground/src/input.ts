import { decodeText, isWat } from "../../../npm/src/encoding.js";
import { computeFingerprint } from "../../../npm/src/fingerprint.js";

/** The module to optimize: a binary, or WAT source. The kind is `missing` if a link contains only the file name. */
export type Source = {
  name: string;
  /** Hash of the file that was opened, by which its policy is found when it is opened again. */
  fingerprint?: string;
} & ({ kind: "binary"; readFile(): Promise<Blob> } | { kind: "text"; text: string } | { kind: "missing" });

/** `id` is generated when the source is opened, and is stable across edits. */
export type Input = Source & { id: string };

/** Returns a random id. `crypto.randomUUID` is unavailable in insecure contexts (plain HTTP). */
export const createId = (): string => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Returns `name` without a `.wasm`, `.wat` or `.wast` extension. */
export const getFileStem = (name: string): string => name.replace(/\.wa(sm|s?t)$/i, "");

export const getOutputName = (name: string): string => `${getFileStem(name)}.opt.wasm`;

export const readBytes = async (file: Blob): Promise<Uint8Array<ArrayBuffer>> =>
  new Uint8Array(await file.arrayBuffer());

/** A larger file is not copied: the optimizer rejects it without reading it. */
const maxCopiedFileBytes = 2 ** 30;

/** Copies `file` into memory, because a `File` becomes unreadable when it is modified on disk. */
export async function readSource(file: File): Promise<Source> {
  const createBinarySource = (blob: Blob): Source => ({ kind: "binary", name: file.name, readFile: async () => blob });
  if (file.size > maxCopiedFileBytes) return createBinarySource(file);
  const bytes = await readBytes(file).catch(() => undefined);
  // The run reads `file` again and reports the error.
  if (!bytes) return createBinarySource(file);
  const fingerprint = computeFingerprint(bytes);
  if (!isWat(bytes)) return { ...createBinarySource(new Blob([bytes])), fingerprint };
  try {
    return { kind: "text", name: file.name, text: decodeText(bytes), fingerprint };
  } catch (error) {
    return { kind: "binary", name: file.name, readFile: () => Promise.reject(error) };
  }
}
