// Determines which file a path refers to.
import { fs, path } from "./builtins.js";

/** Linux's limit on the symbolic links in one path. */
const maxLinkCount = 40;

/**
 * Returns the absolute path that a write to `file` would create or replace. Neither the file nor its directories need
 * exist, and a symbolic link may dangle. Hard links stay distinct, because a rename replaces only one link.
 */
export function resolveLinks(file: string): string {
  let linkCount = 0;
  function resolvePath(current: string): string {
    try {
      // Node's JavaScript `realpath` removes ".." before it follows links, unlike the operating system.
      return fs.realpathSync.native(current);
    } catch {
      const parent = path.dirname(current);
      if (parent === current) return path.resolve(current);
      const directory = resolvePath(parent);
      const resolved = path.join(directory, path.basename(current));
      const target = linkCount < maxLinkCount ? readLink(resolved) : undefined;
      if (target === undefined) return resolved;
      linkCount++;
      return resolvePath(path.isAbsolute(target) ? target : directory + path.sep + target);
    }
  }
  return resolvePath(file);
}

function readLink(file: string): string | undefined {
  try {
    return fs.readlinkSync(file);
  } catch {
    return undefined;
  }
}

/** Whether `first` and `second` resolve to the same path. Returns false if either is "-". */
export function isSameFile(first: string, second: string): boolean {
  return first !== "-" && second !== "-" && resolveLinks(first) === resolveLinks(second);
}

/** Returns the distinct, existing files among the `getCandidates` of `file` and of the file that it links to. */
export function findSiblings(file: string, getCandidates: (file: string) => string[]): string[] {
  const siblingsByIdentity = new Map<string, string>();
  for (const sibling of [file, resolveLinks(file)].flatMap(getCandidates))
    if (fs.existsSync(sibling)) siblingsByIdentity.getOrInsert(resolveLinks(sibling), sibling);
  return [...siblingsByIdentity.values()];
}

export const isDirectory = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isDirectory();
