find_package(reproc++ REQUIRED)

dimfuzz_library(targets
  SOURCES child_process.cpp history.cpp parent_channel.cpp protocol_json.cpp protocol_reply.cpp
          protocol_request.cpp script.cpp serve.cpp worker.cpp worker_command.cpp
  USES dimfuzz_lang
  PRIVATE nlohmann_json::nlohmann_json reproc++)
target_compile_definitions(dimfuzz_targets PRIVATE DIMFUZZ_PYTHON_DIR="${CMAKE_CURRENT_SOURCE_DIR}/python")

if(BUILD_TESTING)
  add_executable(fake_worker fake_worker.cpp)
  target_link_libraries(fake_worker PRIVATE dimfuzz_targets)
  dimfuzz_test(targets SOURCES child_process_test.cpp protocol_test.cpp worker_test.cpp USES dimfuzz_targets)
  target_compile_definitions(targets_test PRIVATE FAKE_WORKER="$<TARGET_FILE:fake_worker>")
  add_dependencies(targets_test fake_worker)
endif()

add_subdirectory(impl)
