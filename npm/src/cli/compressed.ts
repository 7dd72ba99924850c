// Precompressed siblings of an output, such as app.wasm.gz, which a server sends instead of app.wasm.
import type { ZlibOptions } from "node:zlib";
import { util } from "./builtins.js";
import { type OutputFile, readExistingFile } from "./files.js";
import { resolveLinks } from "./paths.js";
import { logWarning } from "./terminal.js";

interface Codec {
  compressBytes(bytes: Uint8Array): Promise<Uint8Array>;
  decompressBytes(bytes: Uint8Array, options: Pick<ZlibOptions, "maxOutputLength">): Buffer;
}

const extensions = ["gz", "br", "zst"] as const;

/** Returns the codec for `extension`, at the highest compression level that browsers decode. */
function getCodec(extension: (typeof extensions)[number]): Codec {
  const zlib = process.getBuiltinModule("node:zlib");
  const zstdOptions = { params: { [zlib.constants.ZSTD_c_compressionLevel]: 19 } };
  const codecs: Record<typeof extension, Codec> = {
    gz: { compressBytes: (bytes) => util.promisify(zlib.gzip)(bytes, { level: 9 }), decompressBytes: zlib.gunzipSync },
    br: { compressBytes: util.promisify(zlib.brotliCompress), decompressBytes: zlib.brotliDecompressSync },
    zst: {
      compressBytes: (bytes) => util.promisify(zlib.zstdCompress)(bytes, zstdOptions),
      decompressBytes: zlib.zstdDecompressSync,
    },
  };
  return codecs[extension];
}

function isCompressedCopy(codec: Codec, compressed: Uint8Array, expected: Uint8Array | undefined): boolean {
  try {
    return !!expected && codec.decompressBytes(compressed, { maxOutputLength: expected.length + 1 }).equals(expected);
  } catch {
    return false;
  }
}

/** Returns new contents for each sibling that is a compressed copy of a file that `outputs` replace. */
export async function recompressSiblings(outputs: OutputFile[]): Promise<OutputFile[]> {
  const visited = new Set(outputs.map(({ file }) => resolveLinks(file)));
  const siblings: Promise<OutputFile>[] = [];
  for (const { file, contents } of outputs) {
    for (const base of new Set([file, resolveLinks(file)])) {
      for (const extension of extensions) {
        const sibling = `${base}.${extension}`;
        const compressed = readExistingFile(sibling);
        if (!compressed || visited.has(resolveLinks(sibling))) continue;
        visited.add(resolveLinks(sibling));
        const [codec, bytes] = [getCodec(extension), Buffer.from(contents)];
        if (isCompressedCopy(codec, compressed, bytes)) continue;
        if (isCompressedCopy(codec, compressed, readExistingFile(file)))
          siblings.push(codec.compressBytes(bytes).then((result) => ({ file: sibling, contents: result })));
        else logWarning(`${sibling} is not a compressed copy of ${file}, and was not updated`);
      }
    }
  }
  return Promise.all(siblings);
}
