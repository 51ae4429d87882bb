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
