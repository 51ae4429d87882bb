dimfuzz_library(lang
  SOURCES *.cpp ops/*.cpp
  USES fmt::fmt)

# These take a third of each file's compile time. Other libraries borrow them.
dimfuzz_precompile(dimfuzz_lang <algorithm> <cmath> <fmt/ranges.h> <functional> <map> <ranges>
  <set> <variant>)
