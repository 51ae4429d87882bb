dimfuzz_library(locate
  SOURCES *.cpp
  USES dimfuzz_generator
  PRIVATE dimfuzz_targets)
target_precompile_headers(dimfuzz_locate REUSE_FROM dimfuzz_lang)
