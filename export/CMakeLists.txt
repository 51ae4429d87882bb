dimfuzz_library(export
  SOURCES *.cpp
  USES dimfuzz_harness dimfuzz_targets
  PRIVATE nlohmann_json::nlohmann_json)
