dimfuzz_library(harness
  SOURCES check.cpp compare.cpp expect.cpp
          candidates.cpp edit.cpp needs.cpp refit.cpp shrink.cpp
          finding.cpp store.cpp
  USES dimfuzz_reference
  PRIVATE nlohmann_json::nlohmann_json)
