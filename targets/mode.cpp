#include "targets/mode.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "lang/error.hpp"

namespace dimfuzz {

std::vector<std::string> flags_of(const Mode& mode) {
  std::vector<std::string> flags;
  if (!mode.backend.empty()) flags.insert(flags.end(), {"--backend", mode.backend});
  if (mode.behavior_version != 0)
    flags.insert(flags.end(), {"--behavior-version", std::to_string(mode.behavior_version)});
  return flags;
}

const Backend* backend_of(const Mode& mode, std::string_view library) {
  if (mode.behavior_version != 0 && library != "returnn")
    throw BadInput("--behavior-version is for --target returnn");
  if (mode.backend.empty()) return nullptr;
  const auto* backend = std::ranges::find(other_backends, mode.backend, &Backend::name);
  if (backend == other_backends.end()) throw BadInput(fmt::format("unknown back end '{}'", mode.backend));
  if (backend->library != library)
    throw BadInput(fmt::format("--backend {} is for --target {}", backend->name, backend->library));
  return backend;
}

}  // namespace dimfuzz
