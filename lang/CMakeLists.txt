file(GLOB ops CONFIGURE_DEPENDS ops/*.cpp)
dimfuzz_library(lang
  SOURCES ${ops} case.cpp parse.cpp print.cpp signature.cpp suggest.cpp syntax.cpp
  USES fmt::fmt)
dimfuzz_test(lang SOURCES parse_test.cpp USES dimfuzz_lang)
