dimfuzz_library(reference
  SOURCES *.cpp ops/*.cpp module/*.cpp
  USES dimfuzz_lang)
target_precompile_headers(dimfuzz_reference REUSE_FROM dimfuzz_lang)
