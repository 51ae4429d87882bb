# LibTorch has its profiler built in, but its CMake package warns unless it is told so.
set(kineto_LIBRARY torch_cpu)
find_package(Torch REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(dimtag STATIC ${sources})
target_include_directories(dimtag PUBLIC include)
# Imported targets bring their include folders as SYSTEM.
target_link_libraries(dimtag PUBLIC torch PRIVATE fmt::fmt)

# ATen's headers take most of each file's compile time. Without a timestamp, ccache can reuse the result.
target_compile_options(dimtag PRIVATE "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_precompile_headers(dimtag PRIVATE <ATen/core/Tensor.h> <fmt/format.h> <algorithm> <ranges> <variant>)

# dimtag_reuse_pch(TARGET) lends that header to a target that includes dimtag's. TARGET may be a test
# that is switched off.
function(dimtag_reuse_pch target)
  if(TARGET ${target})
    target_precompile_headers(${target} REUSE_FROM dimtag)
  endif()
endfunction()

dimfuzz_test(dimtag SOURCES dimtag_test.cpp USES dimtag)
dimtag_reuse_pch(dimtag_test)
