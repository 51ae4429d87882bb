include_guard()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# dimfuzz_library(NAME SOURCES ... [USES ...] [PRIVATE ...]) declares dimfuzz_NAME. The sources are patterns,
# so that a new file goes into no list.
function(dimfuzz_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_SOURCES})
  add_library(dimfuzz_${name} STATIC ${sources})
  target_include_directories(dimfuzz_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(dimfuzz_${name} PUBLIC cxx_std_23)
  target_link_libraries(dimfuzz_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
endfunction()

# dimfuzz_precompile(TARGET HEADERS ...) leaves out the timestamp, so that ccache can reuse the result.
function(dimfuzz_precompile target)
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  target_precompile_headers(${target} PRIVATE ${ARGN})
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
