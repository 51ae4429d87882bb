file(GLOB ops CONFIGURE_DEPENDS ops/*.cpp)
dimfuzz_library(impl_target
  SOURCES ${ops} impl_target.cpp literal.cpp ops.cpp
  USES dimfuzz_lang
  PRIVATE dimtag)
dimtag_reuse_pch(dimfuzz_impl_target)
set_source_files_properties(impl_target.cpp PROPERTIES
  COMPILE_DEFINITIONS DIMFUZZ_IMPL_VERSION="${PROJECT_VERSION}")

dimfuzz_test(impl_target SOURCES impl_target_test.cpp USES dimfuzz_impl_target)
