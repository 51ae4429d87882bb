dimfuzz_library(lang
  SOURCES case.cpp ops.cpp parse.cpp print.cpp signature.cpp suggest.cpp syntax.cpp
  USES fmt::fmt)
dimfuzz_test(lang SOURCES parse_test.cpp USES dimfuzz_lang)
