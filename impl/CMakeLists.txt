# Builds as a part of dimfuzz, or alone.
cmake_minimum_required(VERSION 3.28)
project(dimtag VERSION 0.1.0 LANGUAGES CXX)
include(../cmake/helpers.cmake)
find_package(fmt REQUIRED)

# LibTorch has its profiler built in, but its CMake package warns unless it is told so.
set(kineto_LIBRARY torch_cpu)
find_package(Torch REQUIRED)

add_library(dimtag STATIC
  src/activation.cpp src/attention.cpp src/cache.cpp src/conv.cpp src/conv_length.cpp src/device.cpp
  src/dim.cpp src/dims.cpp src/elementwise.cpp src/encoding.cpp src/fill.cpp src/gradient.cpp src/index.cpp
  src/ints.cpp src/layout.cpp src/loss.cpp src/mask.cpp src/operands.cpp src/order.cpp src/packing.cpp
  src/reduce.cpp src/scatter.cpp src/sequence.cpp src/shape.cpp src/signal.cpp src/state.cpp
  src/statistics.cpp src/taps.cpp src/tensor.cpp
  src/module/attention.cpp src/module/base.cpp src/module/conformer.cpp src/module/linear.cpp
  src/module/lstm.cpp src/module/norm.cpp src/module/parts.cpp src/module/transformer.cpp)
add_library(dimtag::dimtag ALIAS dimtag)
target_compile_features(dimtag PUBLIC cxx_std_23)
target_include_directories(dimtag PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
# Imported targets bring their include folders as SYSTEM.
target_link_libraries(dimtag PUBLIC torch PRIVATE fmt::fmt)

# ATen's headers take most of each file's compile time.
dimfuzz_precompile(dimtag <ATen/core/Tensor.h> <fmt/format.h> <algorithm> <ranges> <variant>)

# dimtag_reuse_pch(TARGET) lends that header to a target that includes dimtag's. TARGET may be a test
# that is switched off.
function(dimtag_reuse_pch target)
  if(TARGET ${target})
    target_precompile_headers(${target} REUSE_FROM dimtag)
  endif()
endfunction()

dimfuzz_test(dimtag SOURCES dimtag_test.cpp USES dimtag)
dimtag_reuse_pch(dimtag_test)

# Inside dimfuzz the library has coverage counters, which need libFuzzer.
if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS dimtag EXPORT dimtag DESTINATION lib INCLUDES DESTINATION include)
  install(DIRECTORY include/dimtag DESTINATION include)
  dimfuzz_install_package(dimtag Torch fmt)
endif()
