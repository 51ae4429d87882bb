dimfuzz_library(impl_target
  SOURCES impl_target.cpp literal.cpp ops.cpp
          ops/activation.cpp ops/attention.cpp ops/conv.cpp ops/dims.cpp ops/elementwise.cpp
          ops/encoding.cpp ops/fill.cpp ops/gradient.cpp ops/index.cpp ops/loss.cpp ops/mask.cpp
          ops/module.cpp ops/module_calls.cpp ops/order.cpp ops/packing.cpp ops/reduce.cpp ops/sequence.cpp
          ops/shape.cpp ops/signal.cpp ops/state.cpp ops/statistics.cpp
  USES dimfuzz_lang
  PRIVATE dimtag)
dimtag_reuse_pch(dimfuzz_impl_target)
set_source_files_properties(impl_target.cpp PROPERTIES
  COMPILE_DEFINITIONS DIMFUZZ_IMPL_VERSION="${PROJECT_VERSION}")

dimfuzz_test(impl_target SOURCES impl_target_test.cpp USES dimfuzz_impl_target)
