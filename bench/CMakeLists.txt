find_package(CLI11 REQUIRED)

dimfuzz_library(faults SOURCES planted/faults.cpp planted/site.cpp USES dimfuzz_impl_target PRIVATE dimtag)
dimtag_reuse_pch(dimfuzz_faults)
dimfuzz_library(hunt SOURCES planted/hunt.cpp USES dimfuzz_faults dimfuzz_campaign)

add_executable(bench_planted EXCLUDE_FROM_ALL planted/main.cpp)
target_link_libraries(bench_planted PRIVATE dimfuzz_hunt CLI11::CLI11)

dimfuzz_test(planted SOURCES planted/planted_test.cpp USES dimfuzz_hunt)

add_executable(bench_model_sizes EXCLUDE_FROM_ALL model_sizes.cpp)
target_link_libraries(bench_model_sizes PRIVATE dimtag fmt::fmt)
dimtag_reuse_pch(bench_model_sizes)

# Our own readers, built once more with coverage counters and sanitizers.
get_target_property(lang_sources dimfuzz_lang SOURCES)
list(TRANSFORM lang_sources PREPEND ../lang/)
dimfuzz_library(readers SOURCES ${lang_sources} ../targets/protocol_json.cpp ../targets/protocol_reply.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(dimfuzz_readers PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(dimfuzz_readers PUBLIC
  -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(dimfuzz_readers PUBLIC -fsanitize=fuzzer,address,undefined)
foreach(reader IN ITEMS case protocol)
  add_executable(${reader}_fuzzer EXCLUDE_FROM_ALL readers/${reader}_fuzzer.cpp)
  target_link_libraries(${reader}_fuzzer PRIVATE dimfuzz_readers)
endforeach()
