find_package(CLI11 REQUIRED)

add_executable(dimfuzz case_files.cpp fuzz.cpp junit.cpp main.cpp ops.cpp replay.cpp text.cpp)
target_link_libraries(dimfuzz PRIVATE
  dimfuzz_campaign dimfuzz_impl_target dimfuzz_targets CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(dimfuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
