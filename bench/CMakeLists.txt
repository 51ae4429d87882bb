find_package(CLI11 REQUIRED)

dimfuzz_library(faults SOURCES planted/faults.cpp planted/site.cpp USES dimfuzz_impl_target PRIVATE dimtag)
target_precompile_headers(dimfuzz_faults REUSE_FROM dimtag)
dimfuzz_library(hunt SOURCES planted/hunt.cpp USES dimfuzz_faults dimfuzz_campaign)

add_executable(bench_planted EXCLUDE_FROM_ALL planted/main.cpp)
target_link_libraries(bench_planted PRIVATE dimfuzz_hunt CLI11::CLI11)

add_executable(bench_model_sizes EXCLUDE_FROM_ALL model_sizes.cpp)
target_link_libraries(bench_model_sizes PRIVATE dimtag fmt::fmt)
target_precompile_headers(bench_model_sizes REUSE_FROM dimtag)

# Our own readers, built once more with coverage counters and sanitizers.
get_target_property(lang_sources dimfuzz_lang SOURCES)
dimfuzz_library(readers SOURCES ${lang_sources} ../targets/protocol_json.cpp ../targets/protocol_reply.cpp
  ../targets/protocol_storage.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(dimfuzz_readers PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(dimfuzz_readers PUBLIC
  -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
target_link_options(dimfuzz_readers PUBLIC -fsanitize=fuzzer,address,undefined)
foreach(reader IN ITEMS case protocol)
  add_executable(${reader}_fuzzer EXCLUDE_FROM_ALL readers/${reader}_fuzzer.cpp)
  target_link_libraries(${reader}_fuzzer PRIVATE dimfuzz_readers)
endforeach()
