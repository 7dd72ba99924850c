import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import type { ReadErrorHandler } from "./digests.js";

export interface ListOptions {
  /** Matches the names of subdirectories that are not traversed. */
  excludedDirectories?: RegExp;
  /** Called for an unreadable path. If it is undefined, the error is thrown. */
  onReadError?: ReadErrorHandler;
}

/** The error codes of a symbolic link that is dangling or cyclic. */
const brokenLinkCodes = ["ENOENT", "ENOTDIR", "ELOOP"];

/** Lists the regular files below `root`. Follows symbolic links, except to an ancestor or a visited directory. */
export function listFiles(root: string, { excludedDirectories, onReadError }: ListOptions = {}): string[] {
  const files: string[] = [];
  const linkTargets = new Set<string>();

  function catchReadError(path: string, readPath: () => void): void {
    try {
      readPath();
    } catch (error) {
      if (brokenLinkCodes.includes((error as NodeJS.ErrnoException).code ?? "")) return;
      if (!onReadError) throw error;
      onReadError(path, error);
    }
  }

  function shouldFollowLink(link: string, directory: string): boolean {
    const target = join(realpathSync(link), sep);
    const isAncestor = [root, directory].some((path) => join(realpathSync(path), sep).startsWith(target));
    if (isAncestor || linkTargets.has(target)) return false;
    linkTargets.add(target);
    return true;
  }

  function visitDirectory(directory: string): void {
    for (const entry of readdirSync(directory, { withFileTypes: true })) {
      const path = join(directory, entry.name);
      catchReadError(path, () => {
        const stats = entry.isSymbolicLink() ? statSync(path) : entry;
        if (stats.isFile()) files.push(path);
        if (!stats.isDirectory() || excludedDirectories?.test(entry.name)) return;
        if (!entry.isSymbolicLink() || shouldFollowLink(path, directory)) visitDirectory(path);
      });
    }
  }

  catchReadError(root, () => visitDirectory(root));
  return files;
}
