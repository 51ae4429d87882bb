find_package(nlohmann_json REQUIRED)
find_package(reproc++ REQUIRED)

dimfuzz_library(targets
  SOURCES child_process.cpp parent_channel.cpp protocol_json.cpp protocol_reply.cpp protocol_request.cpp
          serve.cpp worker.cpp worker_command.cpp
  USES dimfuzz_lang
  PRIVATE nlohmann_json::nlohmann_json reproc++)
target_compile_definitions(dimfuzz_targets PRIVATE DIMFUZZ_PYTHON_DIR="${CMAKE_CURRENT_SOURCE_DIR}/python")

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/impl/CMakeLists.txt)
  add_subdirectory(impl)
endif()
