# The entries that say how to call dimtag, as text, which needs no LibTorch.
dimfuzz_library(call_texts SOURCES ../targets/impl/ops/*.cpp)
target_compile_definitions(dimfuzz_call_texts PRIVATE DIMFUZZ_ENTRIES_AS_TEXT)
set_target_properties(dimfuzz_call_texts PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

dimfuzz_library(export
  SOURCES *.cpp
  USES dimfuzz_harness dimfuzz_targets
  PRIVATE dimfuzz_call_texts nlohmann_json::nlohmann_json)
