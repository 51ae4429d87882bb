#include "dimtag/tensor.hpp"

#include <fmt/ranges.h>

#include <utility>

#include "fail.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {

Tensor::Tensor(at::Tensor raw, Dims dims, TensorOptions options)
    : raw_(std::move(raw)), dims_(std::move(dims)), options_(std::move(options)) {
  if (!raw_.defined()) fail("a tensor over {} needs storage", describe(dims_));
  require_dtype(*this, Takes::any, "a tensor");
  require_distinct(dims_);
  if (!std::ranges::equal(raw_.sizes(), dims_, {}, {}, &Dim::max_size)) {
    fail("the shape [{}] does not fit {}", fmt::join(raw_.sizes(), ", "), describe(dims_));
  }
  if (raw_.requires_grad()) {
    // The values stay. Going backwards, whatever reaches the padding ends here.
    if (const auto valid = valid_mask(dims_, dims_)) raw_ = raw_.where(valid->raw_as(dims_), raw_.detach());
  }
  if (!feature_dim()) return;
  if (!has(dims_, *feature_dim())) {
    fail("the feature dim {} is not among {}", describe(*feature_dim()), describe(dims_));
  }
  if (sparse_dim()) {
    fail("indices into {} cannot have the feature dim {}", describe(*sparse_dim()), describe(*feature_dim()));
  }
}

std::int64_t Tensor::axis_of(const Dim& dim) const {
  const auto found = std::ranges::find(dims_, dim);
  if (found == dims_.end()) fail("a tensor over {} lacks {}", describe(dims_), describe(dim));
  return found - dims_.begin();
}

at::Tensor Tensor::raw_as(const Dims& order) const {
  if (order == dims_) return raw_;
  require_distinct(order);
  at::DimVector permutation;
  at::DimVector shape;
  for (const Dim& dim : order) {
    const bool is_present = has(dims_, dim);
    if (is_present) permutation.push_back(axis_of(dim));
    shape.push_back(is_present ? dim.max_size() : 1);
  }
  if (permutation.size() != dims_.size()) {
    fail("a tensor over {} does not broadcast to {}", describe(dims_), describe(order));
  }
  const at::Tensor permuted = std::ranges::is_sorted(permutation) ? raw_ : raw_.permute(permutation);
  return order.size() == dims_.size() ? permuted : permuted.view(shape);
}

}  // namespace dimtag
