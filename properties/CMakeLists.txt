dimfuzz_test(cache SOURCES cache_test.cpp USES dimtag rapidcheck rapidcheck_gtest)
