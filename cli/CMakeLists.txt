find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(dimfuzz ${sources})
target_link_libraries(dimfuzz PRIVATE
  dimfuzz_campaign dimfuzz_export dimfuzz_impl_target dimfuzz_locate dimfuzz_report dimfuzz_targets
  CLI11::CLI11 nlohmann_json::nlohmann_json)
# Tiny tensors spend a fifth of their time in glibc's allocator. The sanitizers need their own, and the
# wheel's targets spend their time in Python.
find_library(TCMALLOC tcmalloc_minimal)
if(TCMALLOC AND NOT DIMFUZZ_SANITIZE AND NOT SKBUILD)
  target_link_libraries(dimfuzz PRIVATE ${TCMALLOC})
endif()
set_target_properties(dimfuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
