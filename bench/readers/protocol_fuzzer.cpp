// Any line either breaks the protocol with a message, or is a reply that is the same once sent again.
#include <cstdlib>

#include "lang/error.hpp"
#include "targets/protocol.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace dimfuzz;
  std::string line;
  try {
    line = protocol::encode(protocol::decode_reply({data, size}));
  } catch (const BadInput&) {
    return 0;
  } catch (const TargetError&) {
    return 0;
  }
  if (protocol::encode(protocol::decode_reply(line)) != line) std::abort();
  return 0;
}
