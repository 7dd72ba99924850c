// Records the host-observable effects of a call.
import { hashText, hashWords, initialHash } from "./hash";
import type { StreamName } from "./wasi";

/** The import calls, including those of initialization, and the text written to each stream. Both are truncated. */
export interface Transcript {
  /** The first `maxLogLines` import calls. */
  logLines: string[];
  callCount: number;
  /** `text` decodes the first `maxStreamBytes` of `byteCount`. */
  streams: Record<StreamName, { text: string; byteCount: number }>;
}

/**
 * An addition to a transcript. It is sent during the call, because Stop terminates a worker that cannot respond.
 * The counts are totals.
 */
export type TranscriptUpdate =
  { callCount: number; logLine?: string } | { stream: StreamName; text: string; byteCount: number };

export interface Observations {
  /** `callsWithoutWasiArguments` omits the arguments of WASI calls, most of which are addresses in the stack. */
  hashes: Record<StreamName | "calls" | "callsWithoutWasiArguments", number> & { files?: number };
  /** Final state of imported and exported memories (hashes) and globals (values), by name. */
  memories: Map<string, number>;
  globals: Map<string, string>;
  /** Whether a reference, table or exception was observed. These cannot be compared across instances. */
  hasOpaqueValue: boolean;
}

const maxLogLines = 1000;
export const maxStreamBytes = 100_000;
/** Minimum interval between updates that carry only a count. */
const updateIntervalMs = 100;

export const createTranscript = (): Transcript => ({
  logLines: [],
  callCount: 0,
  streams: { stdout: { text: "", byteCount: 0 }, stderr: { text: "", byteCount: 0 } },
});

export const createObservations = (): Observations => ({
  hashes: { stdout: initialHash, stderr: initialHash, calls: initialHash, callsWithoutWasiArguments: initialHash },
  memories: new Map(),
  globals: new Map(),
  hasOpaqueValue: false,
});

export function applyUpdate(transcript: Transcript, update: TranscriptUpdate): void {
  if ("stream" in update) {
    transcript.streams[update.stream].text += update.text;
    transcript.streams[update.stream].byteCount = update.byteCount;
  } else {
    transcript.callCount = update.callCount;
    if (update.logLine !== undefined) transcript.logLines.push(update.logLine);
  }
}

export class Observer {
  readonly transcript = createTranscript();
  readonly observations = createObservations();
  readonly #decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };
  readonly #onUpdate: (update: TranscriptUpdate) => void;
  #nextUpdateTime = 0;

  constructor(onUpdate: (update: TranscriptUpdate) => void) {
    this.#onUpdate = onUpdate;
  }

  formatValue(value: unknown): string {
    if (Array.isArray(value)) return value.map((element) => this.formatValue(element)).join(", ");
    if (value === undefined) return "nothing";
    if (Object.is(value, -0)) return "-0";
    if (Object(value) !== value) return String(value);
    this.observations.hasOpaqueValue = true;
    return "a reference";
  }

  recordCall(name: string, args: unknown[], isWasi: boolean): void {
    const { hashes } = this.observations;
    const logLine = `${name}(${this.formatValue(args)})`;
    hashes.calls = hashText(hashes.calls, logLine);
    hashes.callsWithoutWasiArguments = hashText(hashes.callsWithoutWasiArguments, isWasi ? name : logLine);
    const callCount = this.transcript.callCount + 1;
    if (callCount <= maxLogLines) {
      this.#sendUpdate({ callCount, logLine });
      return;
    }
    this.transcript.callCount = callCount;
    if (performance.now() < this.#nextUpdateTime) return;
    this.#nextUpdateTime = performance.now() + updateIntervalMs;
    this.#sendUpdate({ callCount });
  }

  recordWrite(stream: StreamName, bytes: Uint8Array): void {
    const { hashes } = this.observations;
    hashes[stream] = hashWords(hashes[stream], bytes);
    const capacity = maxStreamBytes - this.transcript.streams[stream].byteCount;
    const byteCount = this.transcript.streams[stream].byteCount + bytes.length;
    this.transcript.streams[stream].byteCount = byteCount;
    if (capacity < 0 || bytes.length === 0) return;
    const text = this.#decoders[stream].decode(bytes.subarray(0, capacity), { stream: true });
    this.#sendUpdate({ stream, text, byteCount });
  }

  recordState(name: string, item: unknown): void {
    if (item instanceof WebAssembly.Memory) {
      const { buffer } = item;
      const words = new Int32Array(buffer, 0, Math.floor(buffer.byteLength / 4));
      this.observations.memories.set(name, hashWords(buffer.byteLength, words));
    }
    if (item instanceof WebAssembly.Table) this.observations.hasOpaqueValue = true;
    if (!(item instanceof WebAssembly.Global)) return;
    try {
      this.observations.globals.set(name, this.formatValue(item.value));
    } catch {
      // JavaScript cannot read a v128 or an exnref.
      this.observations.hasOpaqueValue = true;
    }
  }

  #sendUpdate(update: TranscriptUpdate): void {
    applyUpdate(this.transcript, update);
    this.#onUpdate(update);
  }
}
