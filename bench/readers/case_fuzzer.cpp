// Any bytes are either refused as bad input, or are a case that prints and parses back to itself.
#include <cstdlib>

#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace dimfuzz;
  Case program;
  try {
    program = parse({data, size});
  } catch (const BadInput&) {
    return 0;
  }
  if (parse(print(program)) != program) std::abort();
  return 0;
}
