// Runs one request of page.mjs at a time.
import { Host } from "../host.mjs";

self.onmessage = ({ data: { bytes, subtypedExports, imports, seed, closedWorld } }) => {
  const compileBase64 = (base64) => new WebAssembly.Module(Uint8Array.fromBase64(base64));
  const host = new Host(seed, closedWorld, WebAssembly);
  try {
    host.runModule(compileBase64(bytes), imports, {
      subtyped: new WebAssembly.Instance(compileBase64(subtypedExports)).exports,
    });
    postMessage(host.getObservation(true));
  } catch (error) {
    postMessage({ error: String(error) });
  }
};
