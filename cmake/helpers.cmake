include_guard()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# dimfuzz_library(NAME SOURCES ... [USES ...] [PRIVATE ...]) declares dimfuzz_NAME.
function(dimfuzz_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  add_library(dimfuzz_${name} STATIC ${arg_SOURCES})
  target_include_directories(dimfuzz_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(dimfuzz_${name} PUBLIC cxx_std_23)
  target_link_libraries(dimfuzz_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# dimfuzz_precompile(TARGET HEADERS ...) leaves out the timestamp, so that ccache can reuse the result.
function(dimfuzz_precompile target)
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  target_precompile_headers(${target} PRIVATE ${ARGN})
endfunction()

if(DIMFUZZ_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
endif()

# dimfuzz_test(NAME SOURCES ... USES ...) declares NAME_test, which CTest runs as one test: loading
# LibTorch once per test case would take longer than the cases do.
function(dimfuzz_test name)
  if(NOT DIMFUZZ_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_USES} GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

# dimfuzz_install_package(NAME DEPENDENCY ...) lets find_package(NAME) find the export set NAME.
function(dimfuzz_install_package name)
  include(CMakePackageConfigHelpers)
  list(TRANSFORM ARGN REPLACE ".+" "find_dependency(\\0)\n" OUTPUT_VARIABLE dependencies)
  set(config ${PROJECT_BINARY_DIR}/package/${name}-config)
  file(WRITE ${config}.cmake "include(CMakeFindDependencyMacro)\n" ${dependencies}
    "include(\${CMAKE_CURRENT_LIST_DIR}/${name}-targets.cmake)\n")
  write_basic_package_version_file(${config}-version.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES ${config}.cmake ${config}-version.cmake DESTINATION lib/cmake/${name})
  install(EXPORT ${name} NAMESPACE ${name}:: FILE ${name}-targets.cmake DESTINATION lib/cmake/${name})
endfunction()
