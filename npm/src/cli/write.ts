// Writes a set of output files atomically. "-" is the standard output.
import { fs, path } from "./builtins.js";
import { recompressSiblings } from "./compressed.js";
import { type OutputFile, runFileOperation } from "./files.js";
import { dispatchPendingSignals, registerTemporaryFile } from "./interrupts.js";
import { resolveLinks } from "./paths.js";
import { writeStream } from "./streams.js";
import { logWarning } from "./terminal.js";

/**
 * Whether `file` is a device or a pipe, such as /dev/null, which must be written directly instead of being replaced by
 * a rename.
 */
function isStream({ file }: OutputFile): boolean {
  return (
    file === "-" ||
    runFileOperation("write", file, () => fs.statSync(file, { throwIfNoEntry: false }))?.isFile() === false
  );
}

function copyOwner(file: string, temporaryFile: string, { uid, gid }: { uid: number; gid: number }): void {
  const current = fs.statSync(temporaryFile);
  try {
    // Set `gid` first: any group member may set it, but only root may set `uid`.
    if (current.gid !== gid) fs.chownSync(temporaryFile, -1, gid);
    if (current.uid !== uid) fs.chownSync(temporaryFile, uid, -1);
  } catch {
    logWarning(`${file}: no permission to preserve its owner and group, ${uid}:${gid}`);
  }
}

function writeTemporaryFile(temporaryFile: string, { file, contents }: OutputFile): void {
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  fs.writeFileSync(temporaryFile, contents, { flush: existing !== undefined, mode: existing?.mode });
  if (!existing) return;
  copyOwner(file, temporaryFile, existing);
  fs.chmodSync(temporaryFile, existing.mode);
}

let temporaryFileCount = 0;

/**
 * Writes a temporary file beside each regular file, then the streams, and then renames the temporary files.
 * Neither a failed write nor a signal therefore changes a file or leaves a temporary file.
 */
export async function writeFiles(outputs: OutputFile[]): Promise<void> {
  const { streams = [], files = [] } = Object.groupBy(outputs, (output) => (isStream(output) ? "streams" : "files"));
  files.push(...(await recompressSiblings(files)));

  using cleanup = new DisposableStack();
  const renames = files.map((output) => {
    const target = resolveLinks(output.file);
    const temporaryFile = path.join(path.dirname(target), `.whittle-${process.pid}-${temporaryFileCount++}.tmp`);
    cleanup.use(registerTemporaryFile(temporaryFile));
    runFileOperation("write", output.file, () => writeTemporaryFile(temporaryFile, output));
    return { file: output.file, temporaryFile, target };
  });
  for (const { file, contents } of streams) await writeStream(file, contents);
  await dispatchPendingSignals();
  for (const { file, temporaryFile, target } of renames)
    runFileOperation("write", file, () => fs.renameSync(temporaryFile, target));
}
