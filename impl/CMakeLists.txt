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
target_include_directories(dimtag PUBLIC include PRIVATE src)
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
