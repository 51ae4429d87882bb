// A padded ATen tensor with a dim for each axis.
#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <optional>
#include <variant>

#include "dimtag/device.hpp"
#include "dimtag/dim.hpp"

namespace dimtag {

using DType = at::ScalarType;

struct TensorOptions {
  /// The elements are indices into this dim.
  std::optional<Dim> sparse_dim;
  /// One of the tensor's dims. A sparse tensor has none.
  std::optional<Dim> feature_dim;
};

/// No op's result depends on the order of the axes, on strides, or on what the padding holds. Ops never
/// write into a tensor, and results may share memory with inputs and caches: treat `raw()` as read-only.
class Tensor {
 public:
  /// `raw` is bool, int32, int64, float16, bfloat16, float32 or float64, and has each dim at its
  /// `max_size()`. If it requires a gradient, then `raw()` is a copy through whose padding none flows.
  Tensor(at::Tensor raw, Dims dims, TensorOptions options = {});

  [[nodiscard]] const at::Tensor& raw() const { return raw_; }
  /// In storage order.
  [[nodiscard]] const Dims& dims() const { return dims_; }
  [[nodiscard]] DType dtype() const { return raw_.scalar_type(); }
  [[nodiscard]] const std::optional<Dim>& sparse_dim() const { return options_.sparse_dim; }
  [[nodiscard]] const std::optional<Dim>& feature_dim() const { return options_.feature_dim; }

  /// Where `dim` is stored. Throws if the tensor lacks it.
  [[nodiscard]] std::int64_t axis_of(const Dim& dim) const;
  /// A view of `raw()` with one axis for each of `order`, of extent 1 where the tensor lacks that dim.
  [[nodiscard]] at::Tensor raw_as(const Dims& order) const;

 private:
  at::Tensor raw_;
  Dims dims_;
  TensorOptions options_;
};

/// The result of an op that may make a dim.
struct TensorAndDim {
  Tensor tensor;
  Dim dim;
};

/// The result of an op that makes a dim for each of several axes.
struct TensorAndDims {
  Tensor tensor;
  Dims dims;
};

/// A tensor, or a number that takes the dtype of the tensors beside it.
using Operand = std::variant<Tensor, bool, std::int64_t, double>;

/// A count or position: one for all sequences, a dim that stands for its sizes, or an int tensor.
using Amount = std::variant<std::int64_t, Dim, Tensor>;

}  // namespace dimtag
