find_package(CLI11 REQUIRED)

add_executable(dimfuzz
  accept.cpp annotations.cpp bisect.cpp case_files.cpp debugging.cpp export.cpp folders.cpp fuzz.cpp fuzz_output.cpp
  judgement.cpp known.cpp known_folder.cpp main.cpp ops.cpp progress.cpp recorded_versions.cpp replay.cpp
  target_options.cpp terminal.cpp vocabulary.cpp workers.cpp)
target_link_libraries(dimfuzz PRIVATE
  dimfuzz_campaign dimfuzz_export dimfuzz_impl_target dimfuzz_locate dimfuzz_report dimfuzz_targets
  CLI11::CLI11 nlohmann_json::nlohmann_json)
# Tiny tensors spend a fifth of their time in glibc's allocator. The sanitizers need their own.
find_package(mimalloc QUIET)
if(mimalloc_FOUND AND NOT DIMFUZZ_SANITIZE)
  target_sources(dimfuzz PRIVATE allocator.cpp)
  target_link_libraries(dimfuzz PRIVATE mimalloc)
endif()
set_target_properties(dimfuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
