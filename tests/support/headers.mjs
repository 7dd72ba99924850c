/**
 * Returns headers that allow only what docs/hosts.md requires. `cdn` is the package's origin, if it is cross-origin.
 */
export function createHeaders({ cdn, trustedTypes = false, isolated = false } = {}) {
  const directives = [
    "default-src 'self'",
    `script-src 'self' 'wasm-unsafe-eval' ${cdn ?? ""}`,
    ...(cdn ? [`connect-src 'self' ${cdn}`, `worker-src blob: ${cdn}`] : []),
    ...(trustedTypes ? ["require-trusted-types-for 'script'", "trusted-types wasm-whittle"] : []),
  ];
  const isolation = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
  return { "Content-Security-Policy": directives.join("; "), ...(isolated ? isolation : {}) };
}
