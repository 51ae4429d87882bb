// How a target can store tensors. It declares this at the handshake, so a new layout needs no code here.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lang/schema.hpp"

namespace dimfuzz {

/// A keyword of `dim` or `tensor` that picks another way to store the same values.
struct StorageOption {
  /// `dynamic` is ragged or scalar-sized.
  enum class For { any, ragged, dense, dynamic };

  std::string name;
  /// "dim" or "tensor".
  std::string statement;
  /// Bools, ints or strings, drawn with equal chances. Leaving the option out is always valid.
  std::vector<Term> values;
  /// The dims or tensors that it is drawn for.
  For applies_to = For::any;
  /// It is for one case in so many. With 0, it is for most.
  std::int64_t one_case_in = 0;
  /// A case gives it wherever it applies, or nowhere.
  bool is_all_or_none = false;
  /// What holds of a dim or tensor without it, such as "is padded".
  std::string without;

  bool operator==(const StorageOption&) const = default;
};

struct Storage {
  std::vector<StorageOption> options;
  /// The traits that no case may have, by name, such as "nested".
  std::set<std::string> lacks;
  /// Of one tensor.
  std::optional<std::int64_t> max_ragged_dims;
  /// Calls on dense tensors alone are not the target's own code, so they are not drawn.
  bool is_ragged_only = false;
  /// Without `order=`, a ragged tensor is stored as (batch, ragged dim, other dims).
  bool is_batch_first = false;
  /// Without names, a target cannot tell that a call is invalid, or cache anything by dim.
  bool has_named_dims = true;
  /// The target takes float16 and bfloat16. It must say so, since adapters are older than those dtypes.
  bool has_half = false;
  /// Where a reduction gives int64 by PyTorch's rules, as `reduce_argmax` does, it may give int32.
  bool keeps_int32 = false;

  bool operator==(const Storage&) const = default;
};

/// The parameter for a keyword of `dim` or `tensor` that is not among those of its schema.
const Parameter& storage_parameter(std::string_view statement, std::string_view keyword);
/// What that gives unless the keyword is one of `jagged_storage`.
const Parameter& any_storage_option();

/// What a worker means by `"jagged": true`, which is older than declared storage. Cases of that time give its
/// options to any target, so one that does not declare them ignores them.
const Storage& jagged_storage();

}  // namespace dimfuzz
