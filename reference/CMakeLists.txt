file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test")
file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
dimfuzz_library(reference SOURCES ${sources} USES dimfuzz_lang)

dimfuzz_test(reference SOURCES ${tests} USES dimfuzz_reference)
