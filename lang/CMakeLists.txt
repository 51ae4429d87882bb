dimfuzz_library(lang
  SOURCES case.cpp parse.cpp print.cpp signature.cpp suggest.cpp syntax.cpp
          ops/activation.cpp ops/attention.cpp ops/conv.cpp ops/dims.cpp ops/elementwise.cpp
          ops/encoding.cpp ops/family.cpp ops/fill.cpp ops/gradient.cpp ops/index.cpp ops/language.cpp
          ops/loss.cpp ops/mask.cpp ops/module.cpp ops/order.cpp ops/packing.cpp ops/reduce.cpp
          ops/sequence.cpp ops/shape.cpp ops/signal.cpp ops/state.cpp ops/statistics.cpp
  USES fmt::fmt)

# These take a third of each file's compile time. The reference, the harness and the generator borrow them.
dimfuzz_precompile(dimfuzz_lang <algorithm> <cmath> <fmt/ranges.h> <functional> <map> <ranges>
  <set> <variant>)

dimfuzz_test(lang SOURCES parse_test.cpp USES dimfuzz_lang)
