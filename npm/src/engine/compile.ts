import { node } from "../host.js";

type Bytes = Uint8Array<ArrayBuffer>;

/** Compiles the WebAssembly file at `url`, which may be a path in Node. `patchBytes` transforms the bytes first. */
export async function compileModuleFromUrl(
  url: string | URL,
  patchBytes?: (bytes: Bytes) => Bytes,
): Promise<WebAssembly.Module> {
  const compileBytes = (bytes: Bytes) => WebAssembly.compile(patchBytes ? patchBytes(bytes) : bytes);
  if (node && !/^(https?|data|blob):/.test(String(url)))
    return compileBytes(
      node.getBuiltinModule("node:fs").readFileSync(String(url).startsWith("file:") ? new URL(url) : url),
    );
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  // Streaming compilation requires exactly this MIME type.
  if (!patchBytes && response.headers.get("Content-Type") === "application/wasm")
    return WebAssembly.compileStreaming(response);
  return compileBytes(new Uint8Array(await response.arrayBuffer()));
}
