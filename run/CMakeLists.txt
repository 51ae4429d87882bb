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
  SOURCES *.cpp
  USES dimfuzz_generator
  PRIVATE dimfuzz_targets nlohmann_json::nlohmann_json ${LIBFUZZER})
