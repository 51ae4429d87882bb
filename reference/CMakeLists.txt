dimfuzz_library(reference
  SOURCES call.cpp dim.cpp evaluate.cpp number.cpp operands.cpp tensor.cpp values.cpp
          dims.cpp elementwise.cpp encoding.cpp index.cpp language.cpp mask.cpp reduce.cpp shape.cpp
  USES dimfuzz_lang)

dimfuzz_test(reference SOURCES evaluate_test.cpp number_test.cpp USES dimfuzz_reference)
