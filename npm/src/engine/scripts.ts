// Resolves the URLs of the worker scripts in browsers. Each script is self-contained, so it runs from any URL.

/**
 * Shadows the global class to capture the URL without starting a worker. Vite matches the syntax
 * `new Worker(new URL(…))` and emits a file instead of inlining the script. Webpack copies the target of any such URL.
 */
class Worker {
  readonly url: string;

  constructor(url: URL, _options: WorkerOptions) {
    this.url = url.href;
  }
}

export function getWebWorkerURL(): string {
  return new Worker(new URL("./worker.js", import.meta.url), { type: "module" }).url;
}

export function getWebThreadScriptURL(): string {
  return new Worker(new URL("./helper.js", import.meta.url), { type: "module" }).url;
}
