dimfuzz_library(impl_target
  SOURCES *.cpp ops/*.cpp
  USES dimfuzz_lang
  PRIVATE dimtag)
target_precompile_headers(dimfuzz_impl_target REUSE_FROM dimtag)
set_source_files_properties(impl_target.cpp PROPERTIES
  COMPILE_DEFINITIONS DIMFUZZ_IMPL_VERSION="${PROJECT_VERSION}")
