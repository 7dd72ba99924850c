const pageSize = 2 ** 16;
/** INITIAL_MEMORY and MAXIMUM_MEMORY of web/CMakeLists.txt. */
export const minMemoryBytes = 2 ** 24;
export const maxMemoryBytes = 2 ** 32;

/** The encoded limits of the engine's memory import, in pages. They follow the flags byte, which has the shared bit. */
const importedLimits = [0x80, 0x02, 0x80, 0x80, 0x04];
const [unsharedFlags, sharedFlags] = [1, 3];

/** Sets the shared bit of the memory import in `engine` to `isShared`. The threaded build differs only in this bit. */
export function setSharedMemoryFlag<Bytes extends Uint8Array>(engine: Bytes, isShared: boolean): Bytes {
  const prefix = [...new TextEncoder().encode("memory"), 2, isShared ? unsharedFlags : sharedFlags];
  const pattern = [...prefix, ...importedLimits];
  const start = engine.findIndex((_, offset) => pattern.every((byte, index) => engine[offset + index] === byte));
  if (start < 0) throw new Error("the file does not have the engine's memory import");
  engine[start + prefix.length - 1] = isShared ? sharedFlags : unsharedFlags;
  return engine;
}

export function createMemory(limit: number, shared: boolean): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({
      initial: minMemoryBytes / pageSize,
      maximum: Math.floor(limit / pageSize),
      shared,
    });
  } catch (error) {
    // A shared memory reserves `limit` bytes immediately, which may exceed the address space of a mobile device.
    if (!shared || limit < 2 * minMemoryBytes) throw error;
    return createMemory(limit / 2, shared);
  }
}
