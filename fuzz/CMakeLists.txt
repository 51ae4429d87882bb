dimfuzz_library(generator
  SOURCES aim.cpp call.cpp draft.cpp entries.cpp flaws.cpp generate.cpp inputs.cpp lifetimes.cpp
          situations.cpp steering.cpp
          recipes/activation.cpp recipes/attention.cpp recipes/conv.cpp recipes/dims.cpp
          recipes/elementwise.cpp recipes/encoding.cpp recipes/fill.cpp recipes/gradient.cpp
          recipes/index.cpp recipes/lengths.cpp recipes/loss.cpp recipes/mask.cpp recipes/module.cpp
          recipes/module_use.cpp recipes/order.cpp recipes/packing.cpp recipes/reduce.cpp
          recipes/sequence.cpp recipes/sequences.cpp recipes/shape.cpp recipes/shape_inputs.cpp
          recipes/signal.cpp recipes/sliding.cpp recipes/state.cpp recipes/statistics.cpp
  USES dimfuzz_harness)
target_precompile_headers(dimfuzz_generator REUSE_FROM dimfuzz_lang)

execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-runtime-dir
  OUTPUT_VARIABLE clang_runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(LIBFUZZER NAMES clang_rt.fuzzer_no_main clang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}
  HINTS ${clang_runtime} ${clang_runtime}/../linux REQUIRED)

# Only the library under test has coverage counters. They are added here, so that impl/ stands alone.
if(DIMFUZZ_WITH_IMPL)
  target_compile_options(dimtag PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
  target_link_libraries(dimtag INTERFACE ${LIBFUZZER})
endif()

dimfuzz_library(campaign
  SOURCES campaign.cpp explore.cpp hang_guard.cpp hindsight.cpp known_bugs.cpp libfuzzer.cpp missing.cpp mutate.cpp
          scout.cpp screen.cpp step_alarm.cpp triage.cpp
  USES dimfuzz_generator
  PRIVATE dimfuzz_targets nlohmann_json::nlohmann_json ${LIBFUZZER})

dimfuzz_test(fuzz
  SOURCES aim_test.cpp campaign_test.cpp generate_test.cpp known_bugs_test.cpp steering_test.cpp
  USES dimfuzz_campaign dimfuzz_impl_target)
