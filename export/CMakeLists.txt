dimfuzz_library(export
  SOURCES claims.cpp cpp_terms.cpp dimtag_calls.cpp gtest.cpp plan.cpp pytest.cpp
  USES dimfuzz_harness dimfuzz_targets
  PRIVATE nlohmann_json::nlohmann_json)
