// A deterministic WASI preview 1 host: equal inputs give every version of a module equal results.
import {
  ConsoleStdout,
  Directory,
  File,
  type Inode,
  OpenFile,
  PreopenDirectory,
  WASI,
  wasi,
} from "@bjorn3/browser_wasi_shim";
import type { ImportDescription } from "wasm-whittle";
import { hashText, hashWords, initialHash } from "./hash";
import { createClockImports } from "./wasi-clock";

export type StreamName = "stdout" | "stderr";

export interface ProcessInput {
  /** Starts with the program's name. */
  argv: string[];
  stdin: string;
}

type WasiFunction = (...args: unknown[]) => unknown;

/** The shim throws a string for these. */
const unsupportedFunctions = /^(sock_.*|proc_raise)$/;
/** These have different constants or layouts in `wasi_unstable`. */
const incompatibleFunctions = /^(fd_seek|(fd|path)_filestat_get|poll_oneoff)$/;

const encoder = new TextEncoder();

function hashInode(inode: Inode): number {
  if (!(inode instanceof Directory)) return hashWords(initialHash, (inode as File).data);
  return [...inode.contents].reduce((hash, [name, child]) => hashText(hash, `${name}/${hashInode(child)}`), 0);
}

export class WasiHost {
  /** The argument of `proc_exit`, once the module has called it. */
  exitCode: number | undefined;
  readonly #root = new PreopenDirectory("/", new Map());
  readonly #functions: Map<string, WasiFunction>;
  #randomState = 0x2545f491;

  constructor(
    { argv, stdin }: ProcessInput,
    getMemory: () => WebAssembly.Memory,
    onWrite: (stream: StreamName, bytes: Uint8Array) => void,
  ) {
    const descriptors = [
      new OpenFile(new File(encoder.encode(stdin), { readonly: true })),
      new ConsoleStdout((bytes) => onWrite("stdout", bytes)),
      new ConsoleStdout((bytes) => onWrite("stderr", bytes)),
      this.#root,
    ];
    const shim = new WASI(argv, [], descriptors, { debug: false });
    shim.inst = {
      get exports() {
        return { memory: getMemory() };
      },
    };
    const getView = () => new DataView(getMemory().buffer);
    const functions = {
      ...shim.wasiImport,
      ...createClockImports(getView),
      // The shim counts UTF-16 code units, so its `args_get` would overflow the buffer for a non-ASCII argument.
      args_sizes_get: (countAddress: number, sizeAddress: number) => {
        getView().setUint32(countAddress, argv.length, true);
        getView().setUint32(sizeAddress, encoder.encode(argv.join("")).length + argv.length, true);
        return wasi.ERRNO_SUCCESS;
      },
      random_get: (address: number, length: number) => {
        const bytes = new Uint8Array(getMemory().buffer, address, length);
        for (let index = 0; index < length; index++) bytes[index] = this.#generateRandomByte();
        return wasi.ERRNO_SUCCESS;
      },
      proc_exit: (code: number) => {
        this.exitCode = code;
        this.throwIfExited();
      },
    };
    this.#functions = new Map(Object.entries(functions) as [string, WasiFunction][]);
  }

  /** Unwinds the module after `proc_exit`. A `catch_all` can intercept that, so each import calls this again. */
  throwIfExited(): void {
    if (this.exitCode !== undefined) throw new Error(`the module exited with code ${this.exitCode}`);
  }

  getFunction({ module, name }: ImportDescription): WasiFunction {
    const implementation = this.#functions.get(name);
    const isIncompatible = module === "wasi_unstable" && incompatibleFunctions.test(name);
    if (!implementation || isIncompatible || unsupportedFunctions.test(name)) return () => wasi.ERRNO_NOSYS;
    // WASI's i32 parameters are unsigned, and reach JavaScript as signed.
    return (...args) => implementation(...args.map((value) => (typeof value === "number" ? value >>> 0 : value)));
  }

  /** Returns a hash of the files that the module created, or `undefined` if there are none. */
  hashFiles(): number | undefined {
    return this.#root.dir.contents.size > 0 ? hashInode(this.#root.dir) : undefined;
  }

  /** Xorshift32. */
  #generateRandomByte(): number {
    this.#randomState ^= this.#randomState << 13;
    this.#randomState ^= this.#randomState >>> 17;
    this.#randomState ^= this.#randomState << 5;
    return this.#randomState >>> 24;
  }
}
