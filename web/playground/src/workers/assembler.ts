import { assembleWat } from "../../../../npm/src/wat/assemble.js";
import { locateError } from "../../../../npm/src/wat/locations.js";
import type { Failure } from "../failure";
import { exposeApi } from "./connect";

const assembler = {
  /** Returns a `Failure` if `text` is invalid. Rejects only if wasm-tools fails to load. */
  async assemble(text: string): Promise<Blob | Failure> {
    const result = await assembleWat(text);
    return result instanceof Uint8Array ? new Blob([result]) : result;
  },

  /** Replaces the offset in `module`, which the user never sees, with a location in `text`. */
  async locateFailure(text: string, module: Blob, failure: Failure): Promise<Failure> {
    const bytes = new Uint8Array(await module.arrayBuffer());
    return { ...failure, offset: undefined, ...locateError(text, bytes, failure) };
  },
};

export type Assembler = typeof assembler;
exposeApi(assembler);
