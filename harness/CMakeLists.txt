dimfuzz_library(harness
  SOURCES check.cpp compare.cpp expect.cpp gradients.cpp input_features.cpp modules.cpp
          base.cpp candidates.cpp edit.cpp needs.cpp refit.cpp removals.cpp shrink.cpp traits.cpp
          bisect.cpp distinct_values.cpp finding.cpp finding_text.cpp groups.cpp naming.cpp
          store.cpp summary.cpp summary_json.cpp
  USES dimfuzz_reference
  PRIVATE nlohmann_json::nlohmann_json)
set_source_files_properties(summary.cpp PROPERTIES COMPILE_DEFINITIONS DIMFUZZ_VERSION="${PROJECT_VERSION}")
target_precompile_headers(dimfuzz_harness REUSE_FROM dimfuzz_lang)

dimfuzz_test(harness
  SOURCES base_test.cpp bisect_test.cpp check_test.cpp finding_test.cpp groups_test.cpp traits_test.cpp
  USES dimfuzz_harness dimfuzz_impl_target)
