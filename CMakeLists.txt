cmake_minimum_required(VERSION 4.4)
project(whittle LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Whittle requires GCC 16 or later; ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

option(WHITTLE_SANITIZE "Build with ASan, UBSan and assertions" OFF)
option(WHITTLE_COVERAGE "Instrument the core for libFuzzer" OFF)
option(WHITTLE_TESTS "Build the Catch2 tests" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A fused multiply-add would make folded floats depend on the host.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)

if(EMSCRIPTEN)
  add_compile_options(-fwasm-exceptions -sSHARED_MEMORY)
  add_link_options(-fwasm-exceptions -sSHARED_MEMORY)
elseif(WHITTLE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -Og -g1 -fno-omit-frame-pointer -UNDEBUG -D_GLIBCXX_ASSERTIONS)
  add_compile_options($<$<BOOL:${WHITTLE_COVERAGE}>:-fsanitize=fuzzer-no-link>)
  add_link_options(${sanitizers})
endif()

# Only the engine's full variant links the extensions (web/CMakeLists.txt).
set(native_only_sources core/support/json_text.cpp core/pipeline/extensions.cpp)
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} core/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "^core/cli/")
list(REMOVE_ITEM core_sources ${native_only_sources})

# Parsing these is a third of the time to compile a file. The linter goes without, and so finds a missing include.
function(add_core_library name)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PUBLIC core)
  target_precompile_headers(${name} PRIVATE
    <algorithm> <array> <bit> <functional> <memory> <numeric> <optional> <ranges> <span> <string> <utility> <vector>)
endfunction()

if(EMSCRIPTEN)
  # The engine is a download, so only the code that every instruction passes through is compiled for speed.
  # The warm files, which take a few percent of the time each, are between that and the rest.
  # A listed file that is renamed stops the build.
  foreach(heat hot warm)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS web/${heat}-sources.txt)
    file(STRINGS web/${heat}-sources.txt sources)
    list(REMOVE_ITEM core_sources ${sources})
    add_core_library(whittle_${heat} ${sources})
  endforeach()
  target_compile_options(whittle_warm PRIVATE -Os -fno-rtti)
  target_compile_options(whittle_hot PRIVATE -O2 -fno-rtti -fno-unroll-loops "SHELL:-mllvm -inline-threshold=175")
endif()

add_core_library(whittle_core ${core_sources})
add_subdirectory(core/lower)
add_custom_target(check_layers COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/core/check_layers.cmake)
add_dependencies(whittle_core check_layers)

if(EMSCRIPTEN)
  target_compile_options(whittle_core PRIVATE -Oz -fno-rtti)
  add_subdirectory(web)
  return()
endif()

# The pinned toolchain has both libraries. They are downloaded only where they are not installed.
include(FetchContent)
FetchContent_Declare(nlohmann_json
  URL https://github.com/nlohmann/json/releases/download/v3.12.0/json.tar.xz FIND_PACKAGE_ARGS 3.12)
FetchContent_Declare(Catch2
  URL https://github.com/catchorg/Catch2/archive/refs/tags/v3.16.0.tar.gz FIND_PACKAGE_ARGS 3.16)

FetchContent_MakeAvailable(nlohmann_json)
target_sources(whittle_core PRIVATE ${native_only_sources})
find_package(Threads REQUIRED)
target_link_libraries(whittle_core PUBLIC Threads::Threads PRIVATE nlohmann_json::nlohmann_json)

add_executable(whittle core/cli/main.cpp)
target_link_libraries(whittle PRIVATE whittle_core)

add_subdirectory(tests/fuzz/native)

if(WHITTLE_TESTS)
  FetchContent_MakeAvailable(Catch2)
  enable_testing()
  add_subdirectory(tests/native)
endif()
