dimfuzz_library(reference
  SOURCES call.cpp dim.cpp evaluate.cpp functions.cpp invoke.cpp number.cpp tangent.cpp tape.cpp tensor.cpp
          values.cpp
          ops/activation.cpp ops/attention.cpp ops/conv.cpp ops/conv_lengths.cpp ops/ctc.cpp ops/dims.cpp
          ops/elementwise.cpp ops/encoding.cpp ops/fill.cpp ops/gradient.cpp ops/index.cpp ops/language.cpp
          ops/loss.cpp ops/mask.cpp ops/operands.cpp ops/order.cpp ops/packing.cpp ops/pool.cpp
          ops/ranking.cpp ops/reduce.cpp ops/scatter.cpp ops/sequence.cpp ops/shape.cpp ops/shape_axes.cpp
          ops/signal.cpp ops/sliding.cpp ops/state.cpp ops/statistics.cpp ops/structure.cpp
          module/blocks.cpp module/conformer.cpp module/heads.cpp module/history.cpp module/layers.cpp
          module/methods.cpp module/module.cpp module/sharpen.cpp module/transformer.cpp module/weights.cpp
  USES dimfuzz_lang)
target_precompile_headers(dimfuzz_reference REUSE_FROM dimfuzz_lang)

dimfuzz_test(reference SOURCES evaluate_test.cpp number_test.cpp USES dimfuzz_reference)
