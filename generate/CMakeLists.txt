dimfuzz_library(generator SOURCES *.cpp recipes/*.cpp USES dimfuzz_harness)
target_precompile_headers(dimfuzz_generator REUSE_FROM dimfuzz_lang)
