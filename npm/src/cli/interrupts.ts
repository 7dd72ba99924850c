// Removes temporary files when a signal terminates the command.
import { fs } from "./builtins.js";

// SIGXFSZ is not listed: Node ignores it, and the write that caused it then fails with a message.
const signals = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;
const temporaryFiles = new Set<string>();
let isListening = false;

function terminateProcess(signal: NodeJS.Signals): void {
  for (const file of temporaryFiles) fs.rmSync(file, { force: true });
  process.off(signal, terminateProcess);
  process.kill(process.pid, signal);
}

/**
 * Installs the signal listeners before the first write, and no earlier, because they cannot run while the engine blocks
 * the main thread. They stay installed, because removing a listener discards its pending signal.
 */
function listenForSignals(): void {
  if (isListening) return;
  isListening = true;
  for (const signal of signals) process.on(signal, terminateProcess);
  // A pending signal does not keep the event loop running.
  process.once("beforeExit", dispatchPendingSignals);
}

/** Deletes `file` when the returned `Disposable` is disposed, or when a signal terminates the process. */
export function registerTemporaryFile(file: string): Disposable {
  listenForSignals();
  temporaryFiles.add(file);
  return {
    [Symbol.dispose]() {
      temporaryFiles.delete(file);
      if (fs.existsSync(file)) fs.rmSync(file);
    },
  };
}

/** Resolves after the event loop's next poll phase, in which Node dispatches signals. */
export function dispatchPendingSignals(): Promise<void> {
  return new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
}
