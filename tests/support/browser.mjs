import { test as base, expect } from "@playwright/test";
import { createServer, preview } from "vite";
import { createHeaders } from "./headers.mjs";

/** The strictest headers under which Whittle runs in a page. */
export const strictPolicy = createHeaders();

/**
 * `serveSite(root)` serves root/dist until the test ends and returns its URL.
 * Requests to other hosts fail the test.
 */
export const test = base.extend({
  async serveSite({ context }, use) {
    const servers = [];
    const requests = [];
    context.on("request", (request) => requests.push(`${request.method()} ${request.url()}`));
    await use(async (root, headers = {}) => {
      const options = { port: 0, host: "127.0.0.1", headers };
      servers.push(await preview({ root, configFile: false, appType: "mpa", logLevel: "silent", preview: options }));
      return servers.at(-1).resolvedUrls.local[0];
    });
    await Promise.all(servers.map((server) => server.close()));
    expect(requests.filter((request) => !/^GET (blob:|data:|http:\/\/127\.0\.0\.1:)/.test(request))).toEqual([]);
  },
});

/** Runs Vite's development server on `root` until `visit(url)` settles. */
export async function runWithDevelopmentServer(root, plugins, visit) {
  const options = { port: 0, host: "127.0.0.1" };
  const server = await createServer({ root, configFile: false, plugins, logLevel: "error", server: options });
  try {
    await visit((await server.listen()).resolvedUrls.local[0]);
  } finally {
    await server.close();
  }
}

export const createUpload = (name, bytes) => ({ name, mimeType: "application/wasm", buffer: Buffer.from(bytes) });
