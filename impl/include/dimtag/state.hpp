// State that lasts from step to step: structures whose rows move as one, and scan.
#pragma once

#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "dimtag/tensor.hpp"

namespace dimtag {

/// Nothing, a tensor, a dim, or a list of structures. A dim that is a leaf moves with its rows: an op is
/// applied to its sizes, and the new dim replaces it throughout the structure.
struct Structure {
  using List = std::vector<Structure>;
  std::variant<std::monostate, Tensor, Dim, List> content;
};

struct Replacement {
  Dim original;
  Dim replacement;
};
using DimMap = std::vector<Replacement>;

/// `gather` along the `sparse_dim` of `indices`. Leaves that do not vary over that dim stay.
Structure gather_nested(const Structure& source, const Tensor& indices);

struct NestedSelectOptions {
  Tensor mask;
  Dims dims;
  std::optional<Dim> out_dim;
  /// From an earlier call with the same selection, whose packed dim is `out_dim`.
  std::optional<DimMap> dim_map;
};

struct NestedSelection {
  Structure structure;
  Dim dim;
  DimMap dim_map;
};

/// `masked_select`. Leaves that vary over none of `dims` stay.
NestedSelection masked_select_nested(const Structure& source, const NestedSelectOptions& options);

struct NestedScatterOptions {
  /// Nests as the source does.
  Structure backup;
  Tensor mask;
  Dims dims;
  Dim in_dim;
  /// From `masked_select_nested`. Its replacements turn back into their originals.
  DimMap dim_map;
};

/// `masked_scatter`. A dim of the source and another in its place in the backup merge into a new one.
Structure masked_scatter_nested(const Structure& source, const NestedScatterOptions& options);

struct NestedMaskOptions {
  Tensor mask;
  /// A structure like the source, or one value for all its tensors. A leaf stays where this has nothing.
  std::variant<Structure, Operand> mask_value;
  /// Turning this off lets no leaf gain a dim. One stays if neither it nor its value varies with the mask.
  bool allow_dim_extension = true;
};

/// `where(mask, leaf, mask_value)`. Dims merge as in `masked_scatter_nested`.
Structure mask_nested(const Structure& source, const NestedMaskOptions& options);

struct ScanOptions {
  Dim spatial_dim;
  /// Has the other dims of `xs`, and those that `spatial_dim` depends on.
  Tensor initial;
  /// The next state. Both arguments and the result have the dims and dtype of `initial`.
  std::function<Tensor(const Tensor& state, const Tensor& x)> body;
};

struct Scanned {
  /// Each new state, along the spatial dim.
  Tensor states;
  /// The state at each sequence's own end.
  Tensor last;
};

/// Folds `body` over each sequence.
Scanned scan(const Tensor& xs, const ScanOptions& options);

}  // namespace dimtag
