// Compares what a target returned for one step with what the reference wants.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/verdict.hpp"
#include "targets/target.hpp"

namespace dimfuzz {

/// The target is wrong.
struct Mismatch {
  FailureKind kind;
  std::string site;
  std::string detail;
  std::string caller;
  Grid grid;
  ErrorSize error;
  std::vector<Place> traceback;
};

/// There is no telling whether the target is right.
struct Undecided {
  std::string reason;
};

inline constexpr std::string_view equal_dims_reason =
    "the meaning hangs on which dims the target calls equal";

Mismatch as_mismatch(const Exception& exception);

/// "at batch=0, time=1: ", or "" without dims.
std::string locate(const reference::Dims& dims, const reference::Point& at);

/// Keeps track of which of the reference's dims each of the target's stands for, through one trace.
class Comparer {
 public:
  Comparer(const std::vector<DimReport>& reports, const Capabilities& capabilities);

  /// The results to go on with: the target's values, unspecified where the wanted ones are. A result that
  /// was not observed is taken to be right. Throws Mismatch or Undecided.
  std::vector<Held> compare(const reference::Results& wanted, const Returned& got);

 private:
  using Dim = reference::Dim;
  using Tensor = reference::Tensor;

  struct Pairing {
    DimId id;
    Dim wanted;
    /// What later steps use for it: an earlier dim that the target calls equal, or the target's own form.
    Dim held;
  };

  [[nodiscard]] DimId canonical(DimId id) const;
  [[nodiscard]] const Pairing* pairing(DimId id) const;
  [[nodiscard]] const Pairing* pairing(const Dim& dim) const;
  [[nodiscard]] Dim held(const Dim& dim) const;
  [[nodiscard]] std::string name(std::optional<DimId> id) const;

  /// A dim that was let go before it was looked at is known only as an axis of some tensor.
  void pair_unobserved(reference::Dims want, std::vector<DimId> got);
  /// The same sizes, over the dims that later steps use.
  [[nodiscard]] Dim over_held_dims(const Dim& dim) const;
  Dim compare_dim(const Dim& want, DimId got);
  [[nodiscard]] std::optional<Dim> reported(DimId id) const;
  [[nodiscard]] Held compare_tensor(const Tensor& want, const RawTensor& got) const;
  [[nodiscard]] reference::Dims match_axes(const reference::Dims& want, const RawTensor& got) const;
  [[nodiscard]] reference::Type compare_metadata(const reference::Type& want, const RawTensor& got) const;

  const std::vector<DimReport>& reports_;
  /// False for a library whose tensors have no `sparse_dim` and `feature_dim`. The reference's are then kept.
  bool has_metadata_;
  std::vector<Pairing> pairings_;
};

}  // namespace dimfuzz
