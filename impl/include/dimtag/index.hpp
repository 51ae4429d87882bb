// Ops that pick elements by position.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct GatherOptions {
  std::variant<std::int64_t, Tensor> indices;
  /// Defaults to the `sparse_dim` of `indices`.
  std::optional<Dim> axis;
  /// Moves an index outside its sequence to the nearest end, instead of throwing.
  bool clip_to_valid = false;
};

/// Looks up `indices` along the axis. Dims that the source and the indices both have are matched.
Tensor gather(const Tensor& source, const GatherOptions& options);

struct SliceOptions {
  Dim axis;
  /// A negative int counts from each sequence's end. Only `start` may bring dims that the source lacks.
  std::optional<Amount> start;
  std::optional<Amount> end;
  /// Above 0, and the same for all sequences.
  std::optional<Amount> step;
  /// In place of `end` and `step`: exactly this many elements. A dim given here is the result's dim.
  std::optional<Amount> size;
  std::optional<Dim> out_dim;
};

/// Python's `x[start:end:step]` for each sequence.
TensorAndDim slice(const Tensor& source, const SliceOptions& options);

enum class ScatterMode { sum, max, min, mean, logsumexp, logmeanexp, argmax };

struct ScatterReduceOptions {
  /// Over some of the source's dims. Each names a cell of `out_dims`, row-major by their largest sizes.
  Tensor indices;
  /// The dims of `indices` that `out_dims` replace; exactly one for `argmax`.
  Dims indices_dims;
  /// `mean`, `logsumexp` and `logmeanexp` take floats only.
  ScatterMode mode = ScatterMode::sum;
  /// A number for the cells that get no element. Defaults to the mode's neutral element, 0 for `mean`, and -1
  /// for `argmax`.
  std::optional<Operand> fill_value;
  /// Defaults to the `sparse_dim` of `indices`.
  std::optional<Dims> out_dims;
  /// Turning this off takes in the padding that the source has and the indices do not.
  bool use_mask = true;
};

/// Sends each element to the cell that its index names, and reduces those that meet. NaN wins.
Tensor scatter(const Tensor& source, const ScatterReduceOptions& options);

struct SparseToDenseOptions {
  Operand label_value;
  Operand other_value;
  /// Defaults to the `sparse_dim` of the labels.
  std::optional<Dim> axis;
};

/// `label_value` where the position along the axis is the label, and `other_value` elsewhere, as by `where`.
Tensor sparse_to_dense(const std::variant<std::int64_t, Tensor>& labels, const SparseToDenseOptions& options);

/// Along the source's `sparse_dim`, as float32.
Tensor one_hot(const Tensor& source);

/// `label_prob` for the label, and the rest shared among the other classes. Float32 if it is a number.
Tensor smooth_one_hot(const Tensor& source, const Operand& label_prob);

/// The same ints or bools, as indices into `sparse_dim`.
Tensor set_sparse_dim(const Tensor& source, const Dim& sparse_dim);

struct CountOptions {
  Dims indices_dims;
  /// Defaults to the `sparse_dim` of the indices.
  std::optional<Dims> out_dims;
  /// For the cells that no index names.
  std::int64_t fill_value = 0;
};

/// How many indices name each cell, as int32.
Tensor scatter_count(const Tensor& indices, const CountOptions& options);

struct UpdateOptions {
  Dim axis;
  /// An int without dims, below the largest size of the axis.
  Tensor start;
};

/// `target`, with the frame `value` at `start` in each sequence that reaches so far.
Tensor slice_update(const Tensor& target, const Tensor& value, const UpdateOptions& options);

}  // namespace dimtag
