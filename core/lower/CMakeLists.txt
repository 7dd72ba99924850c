# Assembles helpers/ as one module, which linker.cpp embeds.
find_program(WAT2WASM wat2wasm REQUIRED)
file(GLOB helper_sources CONFIGURE_DEPENDS helpers/*.wat)
set(helper_module ${CMAKE_CURRENT_BINARY_DIR}/lower_helpers.wasm)

# Instantiates helpers/*.wat.in for N bits. HAS_LENGTH tests an N-bit $length, and EXTEND converts an i32 to N bits.
function(instantiate_templates N MIN_INTEGRAL INT_MIN INT_MAX HAS_LENGTH EXTEND)
  math(EXPR SIGN_BIT "${N} - 1")
  foreach(template bulk_memory floats)
    configure_file(helpers/${template}.wat.in ${template}${N}.wat @ONLY)
    list(APPEND helper_sources ${CMAKE_CURRENT_BINARY_DIR}/${template}${N}.wat)
  endforeach()
  return(PROPAGATE helper_sources)
endfunction()
instantiate_templates(32 0x1p23 0x80000000 0x7fffffff "(local.get $length)" "")
instantiate_templates(64 0x1p52 0x8000000000000000 0x7fffffffffffffff
  "(i64.ne (local.get $length) (i64.const 0))" "(i64.extend_i32_u)")

add_custom_command(
  OUTPUT ${helper_module}
  COMMAND ${CMAKE_COMMAND} -E cat ${helper_sources} > lower_helpers.wat
  COMMAND ${WAT2WASM} --debug-names --enable-multi-memory --enable-memory64 lower_helpers.wat -o ${helper_module}
  DEPENDS ${helper_sources}
  COMMENT "Assembling the lowering helpers")
add_custom_target(lower_helpers DEPENDS ${helper_module})

add_dependencies(whittle_core lower_helpers)
set_source_files_properties(linker.cpp TARGET_DIRECTORY whittle_core PROPERTIES
  OBJECT_DEPENDS ${helper_module}
  COMPILE_OPTIONS "--embed-dir=${CMAKE_CURRENT_BINARY_DIR}")
