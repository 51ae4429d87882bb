// Ops that change a tensor's dims. An `out_dim` must have the sizes that the op gives, and is then
// used in place of a new dim.
#pragma once

#include <optional>
#include <vector>

#include "dimtag/tensor.hpp"

namespace dimtag {

enum class PadMode { constant, reflect, replicate, circular };

/// Amounts are 0 or more, and vary only over the source's unpadded dims.
struct Padding {
  Amount left = 0;
  Amount right = 0;
};

struct PadOptions {
  Dims axes;
  /// One for each axis.
  std::vector<Padding> padding;
  std::optional<Dims> out_dims;
  PadMode mode = PadMode::constant;
  /// For `PadMode::constant`; 0 by default.
  std::optional<Operand> value;
  /// Turning this off saves moving each sequence: if anything follows a ragged piece, every piece takes
  /// its largest size.
  bool handle_dynamic_dims = true;
};

/// Extends each sequence at its own ends.
TensorAndDims pad(const Tensor& source, const PadOptions& options);

struct ConcatOptions {
  /// Lets the sources differ in their other dims.
  bool allow_broadcast = false;
  std::optional<Dim> out_dim;
  /// As in `PadOptions`.
  bool handle_dynamic_dims = true;
};

/// Joins sequences without gaps, each source along its own dim.
TensorAndDim concat(const std::vector<TensorAndDim>& sources, const ConcatOptions& options = {});

struct ConcatFeaturesOptions {
  /// Lets the sources differ in their other dims.
  bool allow_broadcast = false;
};

/// `concat` along each source's `feature_dim`. The new dim is the result's `feature_dim`.
Tensor concat_features(const std::vector<Tensor>& sources, const ConcatFeaturesOptions& options = {});

struct MergeOptions {
  Dims dims;
  std::optional<Dim> out_dim;
};

/// Flattens `dims` row-major. Unless only the first is ragged, and over other dims, all take their largest
/// size and the gaps are unspecified.
TensorAndDim merge_dims(const Tensor& source, const MergeOptions& options);

struct SplitOptions {
  Dim axis;
  /// Their largest sizes multiply to that of `axis`, once that is padded.
  Dims dims;
  /// Grows each sequence to a multiple of the product of the static ones of `dims`. By default it does if
  /// `axis` and exactly one of `dims` are not static.
  std::optional<bool> pad_to_multiples;
  /// What the sequences grow with; 0 by default.
  std::optional<Operand> pad_value;
};

/// The reverse of `merge_dims`.
Tensor split_dims(const Tensor& source, const SplitOptions& options);

/// Reads `in_dims` and writes `out_dims`, both row-major and at their largest sizes.
Tensor reshape(const Tensor& source, const Dims& in_dims, const Dims& out_dims);

struct PiecesOptions {
  Dim axis;
  /// Static, like `axis`, whose size they add up to.
  Dims out_dims;
};

/// Cuts the axis into consecutive pieces, one for each of `out_dims`.
std::vector<Tensor> split(const Tensor& source, const PiecesOptions& options);

/// Puts tensors of the same dims and dtype side by side along a new dim.
TensorAndDim stack(const std::vector<Tensor>& sources, const std::optional<Dim>& out_dim = {});
/// One tensor for each index of the static `axis`.
std::vector<Tensor> unstack(const Tensor& source, const Dim& axis);

/// Repeats the source along a dim that it lacks.
Tensor expand_dim(const Tensor& source, const Dim& dim);
/// Repeats the source along dims that it lacks.
Tensor expand_dims(const Tensor& source, const Dims& dims);
/// Removes a static axis of size 1.
Tensor squeeze(const Tensor& source, const Dim& axis);

struct ReplaceOptions {
  Dim in_dim;
  std::optional<Dim> out_dim;
};

/// Puts another dim of the same sizes in the place of `in_dim`.
TensorAndDim replace_dim(const Tensor& source, const ReplaceOptions& options);

struct ResizeOptions {
  Dim in_dim;
  Dim out_dim;
  /// Whether the largest size may grow.
  bool allow_expand = true;
  /// Whether the largest size may shrink.
  bool allow_shrink = true;
};

/// Cuts or grows each sequence to the sizes of `out_dim`. New elements are unspecified.
Tensor replace_dim_v2(const Tensor& source, const ResizeOptions& options);

}  // namespace dimtag
