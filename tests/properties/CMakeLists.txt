# RapidCheck's headers use std::aligned_storage.
add_compile_options(-Wno-deprecated-declarations)

dimfuzz_test(cache SOURCES cache_test.cpp USES dimtag rapidcheck rapidcheck_gtest)
dimfuzz_test(laws
  SOURCES decoding_test.cpp entries_test.cpp gradient_test.cpp laws_test.cpp refusal_test.cpp
  USES dimfuzz_generator dimfuzz_impl_target rapidcheck rapidcheck_gtest)
