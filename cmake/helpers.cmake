# dimfuzz_library(NAME SOURCES ... [USES ...] [PRIVATE ...]) declares dimfuzz_NAME.
function(dimfuzz_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  add_library(dimfuzz_${name} STATIC ${arg_SOURCES})
  target_include_directories(dimfuzz_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(dimfuzz_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# dimfuzz_precompile(TARGET HEADERS ...) leaves out the timestamp, so that ccache can reuse the result.
function(dimfuzz_precompile target)
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  target_precompile_headers(${target} PRIVATE ${ARGN})
endfunction()

if(BUILD_TESTING)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()

# dimfuzz_test(NAME SOURCES ... USES ...) declares NAME_test, which CTest runs as one test: loading
# LibTorch once per test case would take longer than the cases do.
function(dimfuzz_test name)
  if(NOT BUILD_TESTING)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_USES} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()
