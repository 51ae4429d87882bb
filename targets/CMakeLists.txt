find_package(reproc++ REQUIRED)

dimfuzz_library(targets
  SOURCES *.cpp
  USES dimfuzz_lang
  PRIVATE nlohmann_json::nlohmann_json reproc++)
# Before glibc 2.34, threads are a library of their own.
target_link_options(dimfuzz_targets INTERFACE -pthread)
set_source_files_properties(installation.cpp PROPERTIES
  COMPILE_DEFINITIONS DIMFUZZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(DIMFUZZ_WITH_IMPL)
  add_subdirectory(impl)
else()
  dimfuzz_library(impl_target SOURCES impl/absent/*.cpp USES dimfuzz_lang)
endif()
