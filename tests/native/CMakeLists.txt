find_program(NODE node REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE case_files CONFIGURE_DEPENDS cases/*.wat)
set(assembled ${CMAKE_CURRENT_BINARY_DIR}/assembled)

add_custom_command(
  OUTPUT ${assembled}/stamp
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/assemble.mjs ${assembled}
  COMMAND ${CMAKE_COMMAND} -E touch ${assembled}/stamp
  DEPENDS assemble.mjs ${case_files} ${test_sources}
  COMMENT "Assembling the text-format cases")

add_executable(whittle_tests ${test_sources} ${assembled}/stamp)
target_include_directories(whittle_tests PRIVATE .)
target_link_libraries(whittle_tests PRIVATE whittle_core Catch2::Catch2WithMain)
target_precompile_headers(whittle_tests PRIVATE <algorithm> <catch2/catch_test_macros.hpp> <ranges> <string> <vector>)
# Tests compile several times faster unoptimized, and spend their time in the core.
target_compile_options(whittle_tests PRIVATE -O0)
set_source_files_properties(testing/cases.cpp PROPERTIES COMPILE_DEFINITIONS
  "CASES_DIRECTORY=\"${CMAKE_CURRENT_SOURCE_DIR}/cases\";ASSEMBLED_DIRECTORY=\"${assembled}\"")

add_test(NAME catch2 COMMAND whittle_tests)
add_test(NAME snapshots-behave COMMAND ${NODE} --test ${CMAKE_CURRENT_SOURCE_DIR}/snapshots.test.mjs)

add_custom_target(update-snapshots COMMAND ${CMAKE_COMMAND} -E env UPDATE_SNAPSHOTS=1 $<TARGET_FILE:whittle_tests> [files]
  DEPENDS whittle_tests VERBATIM)

add_subdirectory(../proofs proofs)
