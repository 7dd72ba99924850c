/**
 * The `process` of Node or a compatible host, or undefined in a browser. Built-in modules are loaded through it and
 * never imported, so that web bundlers have nothing to resolve or polyfill.
 */
export const node: NodeJS.Process | undefined =
  typeof globalThis.process?.getBuiltinModule === "function" ? globalThis.process : undefined;

export interface Port<Received, Sent> {
  addMessageListener(listener: (message: Received) => void): void;
  postMessage(message: Sent, transfer?: ArrayBuffer[]): void;
}

/** The parent thread receives this exception as the worker's `error` event. */
function throwDeserializationError(): never {
  throw new Error("its request could not be read");
}

/** Returns the message port from this worker to its parent thread. */
export function getParentPort<Received, Sent>(): Port<Received, Sent> {
  // Node's ports also implement `EventTarget`, but loading that implementation is slower than starting the worker.
  const port = node?.getBuiltinModule("node:worker_threads").parentPort;
  return {
    addMessageListener(listener) {
      if (port) return void port.on("message", listener).on("messageerror", throwDeserializationError);
      addEventListener("message", ({ data }) => listener(data));
      addEventListener("messageerror", throwDeserializationError);
    },
    postMessage: (message, transfer = []) =>
      port ? port.postMessage(message, transfer) : postMessage(message, { transfer }),
  };
}
