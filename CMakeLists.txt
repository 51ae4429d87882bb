cmake_minimum_required(VERSION 3.28)
project(dimfuzz VERSION 0.1.0 LANGUAGES CXX)

option(DIMFUZZ_WITH_IMPL "Build the target `impl`, which needs LibTorch" ON)
option(DIMFUZZ_TESTS "Build the tests and benchmarks, which need `impl`" OFF)
option(DIMFUZZ_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  message(FATAL_ERROR "dimfuzz needs Clang, for its libFuzzer: configure with -DCMAKE_CXX_COMPILER=clang++")
endif()
if(NOT DIMFUZZ_WITH_IMPL)
  set(DIMFUZZ_TESTS OFF)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-missing-designated-field-initializers)
if(DIMFUZZ_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

if(DIMFUZZ_TESTS)
  enable_testing()
endif()

include(cmake/helpers.cmake)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(lang)
if(DIMFUZZ_WITH_IMPL)
  add_subdirectory(impl)
endif()
add_subdirectory(reference)
add_subdirectory(targets)

# These folders use each other, so they are one library.
dimfuzz_library(harness
  SOURCES edit/*.cpp traits/*.cpp check/*.cpp shrink/*.cpp explain/*.cpp store/*.cpp
  USES dimfuzz_reference
  PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(store/summary.cpp PROPERTIES COMPILE_DEFINITIONS DIMFUZZ_VERSION="${PROJECT_VERSION}")
target_precompile_headers(dimfuzz_harness REUSE_FROM dimfuzz_lang)

add_subdirectory(generate)
add_subdirectory(run)
add_subdirectory(locate)
add_subdirectory(report)
add_subdirectory(export)
add_subdirectory(cli)
if(DIMFUZZ_TESTS)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
if(SKBUILD)
  include(cmake/wheel.cmake)
else()
  include(cmake/install.cmake)
endif()
