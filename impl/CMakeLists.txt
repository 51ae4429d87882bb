# Builds as a part of dimfuzz, or alone.
cmake_minimum_required(VERSION 3.28)
project(dimtag VERSION 0.1.0 LANGUAGES CXX)
include(../cmake/helpers.cmake)
find_package(fmt REQUIRED)

# LibTorch has its profiler built in, but its CMake package warns unless it is told so.
set(kineto_LIBRARY torch_cpu)
find_package(Torch REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(dimtag STATIC ${sources})
add_library(dimtag::dimtag ALIAS dimtag)
target_compile_features(dimtag PUBLIC cxx_std_23)
target_include_directories(dimtag PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
# Imported targets bring their include folders as SYSTEM.
target_link_libraries(dimtag PUBLIC torch PRIVATE fmt::fmt)

# ATen's headers take most of each file's compile time.
dimfuzz_precompile(dimtag <ATen/core/Tensor.h> <fmt/format.h> <algorithm> <ranges> <variant>)

# Inside dimfuzz the library has coverage counters, which need libFuzzer.
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS dimtag EXPORT dimtag DESTINATION lib INCLUDES DESTINATION include)
  install(DIRECTORY include/dimtag DESTINATION include)
  dimfuzz_install_package(dimtag Torch fmt)
endif()
