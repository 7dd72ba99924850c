/** Flags for the tests' C programs. With one set of flags, Emscripten builds its C libraries only once. */
export const EMCC_FLAGS = ["-O1", "-flto", "--no-entry", "-sASSERTIONS=0", "-sDEFAULT_TO_CXX=0"];
