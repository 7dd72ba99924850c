import { iterateSections } from "../sections.js";

const codeSectionId = 10;

/**
 * Returns the size of the code section, which determines a job's duration; data and debug sections are negligible. For
 * a `file` that is not a core module, returns its total size, since a component nests its code.
 */
export function getCodeSize(file: Uint8Array): number {
  const isCoreModule = file[4] === 1;
  if (!isCoreModule) return file.length;
  for (const { id, payload } of iterateSections(file)) if (id === codeSectionId) return payload.length;
  return 0;
}
