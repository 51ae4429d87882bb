// How a library is asked to run: on which back end, and at which behavior version.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dimfuzz {

struct Mode {
  /// "" for eager PyTorch.
  std::string backend;
  /// 0 for the newest that the release has.
  std::int64_t behavior_version = 0;

  bool operator==(const Mode&) const = default;
};

struct Backend {
  /// As `--backend` names it.
  std::string_view name;
  /// The `--target` that has it.
  std::string_view library;
  /// A step that takes longer is a `timeout` finding. These back ends compile as they go.
  std::chrono::seconds step_limit;
};

/// What `--backend` calls the default, which every target on PyTorch has.
inline constexpr std::string_view eager_backend = "torch";

inline constexpr std::array other_backends{
    Backend{"jax", "returnn", std::chrono::seconds(60)},
    Backend{"onnx", "returnn", std::chrono::seconds(60)},
    Backend{"tensorflow", "returnn", std::chrono::seconds(60)},
    Backend{"compile", "torch-nested", std::chrono::seconds(60)},
    Backend{"inductor", "torch-nested", std::chrono::seconds(300)},
};

/// The flags that choose the mode. There are none for the default.
std::vector<std::string> flags_of(const Mode& mode);

/// Words to follow the name of a target, such as " with jax". Empty for the default.
inline std::string describe(const Mode& mode) {
  return (mode.backend.empty() ? "" : " with " + mode.backend) +
         (mode.behavior_version == 0 ? "" : " at behavior version " + std::to_string(mode.behavior_version));
}

/// Null for eager PyTorch. Throws BadInput if the library cannot run in that mode.
const Backend* backend_of(const Mode& mode, std::string_view library);

}  // namespace dimfuzz
