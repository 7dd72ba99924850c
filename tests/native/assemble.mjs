// node assemble.mjs DIRECTORY: assembles every cases/**/*.wat, and every R"wat(...)wat" literal in a C++ test. Each module
// is saved under the hash of its text, by which `loadWat()` in testing/cases.h finds it.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "@bytecodealliance/jco";

function computeFnv1a(text) {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash;
}

function* extractModules(path) {
  if (path.endsWith(".out.wat") || !/\.(wat|cpp)$/.test(path)) return;
  const source = readFileSync(path, "utf8").replaceAll("\r\n", "\n");
  if (path.endsWith(".wat")) yield { text: source, line: 1 };
  for (const match of source.matchAll(/R"wat\((.*?)\)wat"/gs))
    yield { text: match[1], line: source.slice(0, match.index).split("\n").length };
}

const [directory] = process.argv.slice(2);
mkdirSync(directory, { recursive: true });
for (const file of readdirSync(import.meta.dirname, { recursive: true })) {
  const path = join(import.meta.dirname, file);
  for (const { text, line } of extractModules(path)) {
    const target = join(directory, `${computeFnv1a(text)}.wasm`);
    try {
      if (!existsSync(target)) writeFileSync(target, await parse(text));
    } catch (error) {
      console.error(`${path}:${line}: error: ${error.message}`);
      process.exitCode = 1;
    }
  }
}
