// Which tensors a target can hold, by the storage that it has declared.
#pragma once

#include "lang/storage.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {

/// The traits that are switched on case by case, and that a target may lack. The others come with these.
inline constexpr std::array switched_traits{Trait::empty,
                                            Trait::ragged,
                                            Trait::nested,
                                            Trait::dynamic,
                                            Trait::partial,
                                            Trait::name,
                                            Trait::kind,
                                            Trait::order,
                                            Trait::strides,
                                            Trait::padding,
                                            Trait::nonfinite_padding,
                                            Trait::nonfinite,
                                            Trait::sparse_dim,
                                            Trait::feature_dim,
                                            Trait::dead_dim,
                                            Trait::requires_grad,
                                            Trait::half};

class StorageLimits {
 public:
  /// Throws TargetError if the storage lacks something that is not among those traits.
  explicit StorageLimits(const Storage& storage);

  [[nodiscard]] bool lacks(Trait trait) const { return lacking_.has(trait); }
  /// Whether the target can hold a tensor over these dims.
  [[nodiscard]] bool allow(const reference::Dims& dims) const;

 private:
  TraitSet lacking_;
  std::int64_t max_ragged_dims_;
};

}  // namespace dimfuzz
