// wasm-whittle/demangle: demangles C++ and Rust symbols. It is a separate entry point because its library is large.
import * as library from "gecko-profiler-demangle/index_bg.js";
import { compileModuleFromUrl } from "./engine/compile.js";

let loadPromise: Promise<void> | undefined;

async function loadLibrary(): Promise<void> {
  const module = await compileModuleFromUrl(new URL("./demangler.wasm", import.meta.url));
  const { exports } = await WebAssembly.instantiate(module, { "./index_bg.js": library });
  library.__wbg_set_wasm(exports);
  (exports.__wbindgen_start as () => void)();
}

/**
 * Removes the ABI tags of libc++ and libstdc++ from `symbol`, because the library miscounts substitutions after one.
 */
function removeAbiTags(symbol: string): string {
  return symbol.replace(/B(\d)([a-z]{1,3}\d{5,6}|cxx11)/g, (match, length: string, rest: string) =>
    rest.length >= Number(length) ? rest.slice(Number(length)) : match,
  );
}

/**
 * Restores the mangled form of a legacy Rust `name` that a linker has demangled as C++, leaving its escape sequences.
 */
function restoreMangledName(name: string): string {
  if (!/^[\w$.:]+::h[\da-f]{16}$/.test(name)) return name;
  const parts = name.split("::").map((part) => part.length + part);
  return `_ZN${parts.join("")}E`;
}

const isMangled = (symbol: string): boolean => /^__?[ZR]/.test(symbol);

function demangleName(name: string): string {
  const symbol = removeAbiTags(restoreMangledName(name));
  const demangled = isMangled(symbol) ? library.demangle_any(symbol) : symbol;
  // The library returns an unparsable symbol without its leading underscore.
  return (symbol.endsWith(demangled) && symbol.length - demangled.length < 3 ? name : demangled).replace(
    /\[abi:\w+\]|::h[\da-f]{16}$|\[[\da-f]{1,16}\](?=::)/g,
    "",
  );
}

/** Demangles `names`, and removes hashes and ABI tags. The library is loaded only if a name is mangled. */
export async function demangle(names: readonly string[]): Promise<string[]> {
  if (names.some((name) => isMangled(restoreMangledName(name)))) {
    loadPromise ??= loadLibrary().catch((error: unknown) => {
      loadPromise = undefined;
      throw error;
    });
    await loadPromise;
  }
  return names.map(demangleName);
}
