// An `import` of a built-in module evaluates all of its lazy exports, which would dominate the startup time.
export const fs = process.getBuiltinModule("node:fs");
export const path = process.getBuiltinModule("node:path");
export const util = process.getBuiltinModule("node:util");
