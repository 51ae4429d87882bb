#include "targets/serve.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "targets/parent_channel.hpp"
#include "targets/protocol.hpp"

namespace dimfuzz {
namespace {

void lower_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, value);
  setrlimit(resource, &limit);
}

}  // namespace

void limit_resources() {
  const char* device = std::getenv("DIMFUZZ_DEVICE");
  const bool is_on_cuda = device != nullptr && std::string_view(device) == "cuda";
  // AddressSanitizer reserves terabytes for its shadow memory, and CUDA's driver maps more than the limit.
  if (!__has_feature(address_sanitizer) && !is_on_cuda) lower_limit(RLIMIT_DATA, rlim_t{4} << 30);
  // Shrinking repeats a crash hundreds of times.
  lower_limit(RLIMIT_CORE, 0);
}

void serve(const std::function<std::unique_ptr<Target>(std::function<void(std::size_t step)> before_step)>&
               make_target) {
  ParentChannel parent;
  limit_resources();
  const auto reply = [&](const protocol::Reply& message) { parent.write_line(protocol::encode(message)); };
  const auto target = make_target([&](std::size_t step) { reply(protocol::Progress{step}); });
  while (const auto line = parent.read_line()) {
    const protocol::Request request = protocol::decode_request(*line);
    if (const auto* run = std::get_if<protocol::Run>(&request)) {
      if (run->watch) target->watch(*run->watch);
      reply(target->run(run->program, run->observe));
    } else if (std::holds_alternative<protocol::Hello>(request)) {
      reply(protocol::Welcome{target->capabilities()});
    } else {
      throw TargetError("this worker does not fork, so it cannot restart itself");
    }
  }
}

}  // namespace dimfuzz
