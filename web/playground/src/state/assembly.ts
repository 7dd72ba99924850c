// Main-thread client of the assembler worker, which loads on demand.
import type { Remote } from "comlink";
import type { Failure } from "../failure";
import { getErrorMessage } from "../format";
import type { Assembler } from "../workers/assembler";
import { connectWorker } from "../workers/connect";

let connection: { worker: Worker; remote: Promise<Remote<Assembler>> } | undefined;

function startAssembler(): NonNullable<typeof connection> {
  const worker = new Worker(new URL("../workers/assembler.ts", import.meta.url), { type: "module" });
  return { worker, remote: connectWorker<Assembler>(worker) };
}

/**
 * Runs `request` on the worker. A worker caches failed imports, so it is terminated on error and restarted next time.
 */
async function callAssembler<Result>(request: (assembler: Remote<Assembler>) => Promise<Result>): Promise<Result> {
  connection ??= startAssembler();
  const current = connection;
  try {
    return await request(await current.remote);
  } catch (error) {
    if (connection === current) connection = undefined;
    current.worker.terminate();
    throw new Error(`cannot load the assembler: ${getErrorMessage(error)}`);
  }
}

export const assembleText = (text: string): Promise<Blob | Failure> =>
  callAssembler<Blob | Failure>((assembler) => assembler.assemble(text));

/** Adds the line and column in `text` to a `failure` in the assembled `module`. */
export const locateFailure = (text: string, module: Blob, failure: Failure): Promise<Failure> =>
  callAssembler((assembler) => assembler.locateFailure(text, module, failure));
