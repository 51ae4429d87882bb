dimfuzz_library(locate
  SOURCES background.cpp changes.cpp locator.cpp spectrum.cpp stack.cpp suspects.cpp
  USES dimfuzz_generator
  PRIVATE dimfuzz_targets)
target_precompile_headers(dimfuzz_locate REUSE_FROM dimfuzz_lang)
