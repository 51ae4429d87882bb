// An axis with an identity of its own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace dimtag {

class Dim;
class Tensor;
using Dims = std::vector<Dim>;

enum class DimKind { batch, spatial, feature };

/// Labels for people. No op looks at them.
struct DimOptions {
  std::string name = "unnamed";
  std::optional<DimKind> kind;
};

/// A handle to an immutable dim. Copies are equal; dims made apart differ, whatever their names and sizes.
/// A dim owns only the older dims that it depends on, so ownership has no cycles.
class Dim {
 public:
  /// A static dim.
  explicit Dim(std::int64_t size, DimOptions options = {});
  /// A dim that is ragged over the dims of the int tensor `sizes`, or scalar-sized if that has none.
  explicit Dim(const Tensor& sizes, DimOptions options = {});

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] std::optional<DimKind> kind() const;
  [[nodiscard]] bool is_static() const;
  [[nodiscard]] bool is_ragged() const { return !dependencies().empty(); }

  /// The dims that the sizes vary over.
  [[nodiscard]] const Dims& dependencies() const;
  /// The largest valid size, or 0 if there is none. Every tensor stores this dim at that extent.
  [[nodiscard]] std::int64_t max_size() const;
  /// The sizes, over `dependencies()`, with 0 in their own padding. An int32 scalar for a static dim.
  [[nodiscard]] Tensor sizes() const;
  /// True inside each sequence, over `dependencies()` and this dim. Computed once.
  [[nodiscard]] Tensor mask() const;

  bool operator==(const Dim&) const = default;

 private:
  friend class WeakDim;
  struct State;
  explicit Dim(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// Stands in for a spatial dim when a model runs one frame at a time.
struct SingleStep {};
inline constexpr SingleStep single_step_dim;
using SpatialDim = std::variant<Dim, SingleStep>;

/// Refers to a dim without keeping it alive.
class WeakDim {
 public:
  explicit WeakDim(const Dim& dim) : state_(dim.state_) {}

  [[nodiscard]] bool expired() const { return state_.expired(); }
  /// The dim, or nothing once it has died.
  [[nodiscard]] std::optional<Dim> lock() const;
  /// Never true of a later dim at the same address.
  [[nodiscard]] bool refers_to(const Dim& dim) const {
    return !state_.owner_before(dim.state_) && !dim.state_.owner_before(state_);
  }

 private:
  std::weak_ptr<const Dim::State> state_;
};

}  // namespace dimtag
