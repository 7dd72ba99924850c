add_library(whittle_web OBJECT allocator.cpp binding.cpp heap.cpp worker_threads.cpp values.cpp)
target_link_libraries(whittle_web PRIVATE whittle_core)
set_source_files_properties(binding.cpp full_variant.cpp values.cpp PROPERTIES COMPILE_OPTIONS -Oz)

# Links the variant `file`.wasm from the shared objects and the sources in ARGN. See docs/architecture.md.
function(add_variant name file)
  add_executable(${name} ${ARGN})
  # If several objects instantiate the same template, the linker keeps the first instantiation.
  target_link_libraries(${name} PRIVATE whittle_web whittle_hot whittle_warm whittle_core embind)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file} SUFFIX .cjs RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

  # The package compiles the module and creates its memory (npm/src/engine), so one glue script works on every host.
  # Binaryen does not run at -O1: Whittle optimizes its own engine, and strips the names (scripts/bundle.ts).
  target_link_options(${name} PRIVATE
    -O1
    --profiling-funcs
    --no-entry
    -sMODULARIZE
    -sENVIRONMENT=web,worker
    -sINCOMING_MODULE_JS_API=instantiateWasm,wasmMemory
    -sEXPORTED_FUNCTIONS=__emscripten_stack_restore,_malloc,_free
    -sDYNAMIC_EXECUTION=0
    -sFILESYSTEM=0
    -sTEXTDECODER=2
    -sASSERTIONS=0
    -sIMPORTED_MEMORY
    -sALLOW_MEMORY_GROWTH
    -sINITIAL_MEMORY=16MB
    -sMAXIMUM_MEMORY=4GB
    -sSTACK_SIZE=1MB)
endfunction()

add_variant(small_engine whittle small_variant.cpp)
add_variant(full_engine whittle-full full_variant.cpp ../core/pipeline/extensions.cpp)
