# RapidCheck's headers use std::aligned_storage.
add_compile_options(-Wno-deprecated-declarations)

dimfuzz_test(cache SOURCES cache_test.cpp USES dimtag rapidcheck rapidcheck_gtest)
file(GLOB laws CONFIGURE_DEPENDS *_test.cpp)
list(FILTER laws EXCLUDE REGEX cache_test)
dimfuzz_test(laws SOURCES ${laws} USES dimfuzz_generator dimfuzz_impl_target rapidcheck rapidcheck_gtest)
