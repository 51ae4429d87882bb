// The rules for dtypes, numbers, `sparse_dim` and `feature_dim` that ops share.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "dimtag/tensor.hpp"

namespace dimtag {

/// The dtypes that an op takes.
enum class Takes { any, bools, ints, floats, numbers };

std::string_view name_of(DType dtype);
/// `role` says what has the dtype, for the message.
void require_dtype(DType dtype, Takes takes, std::string_view role);
void require_dtype(const Tensor& tensor, Takes takes, std::string_view role);

/// That of a tensor, or bool, int32 or float32, as a number is written.
DType dtype_of(const Operand& operand);
/// A tensor operand, which must have `dtype`, or a number, which must fit it, as a tensor without dims.
Tensor as_tensor(const Operand& operand, DType dtype);

/// What to do when sparse operands have different `sparse_dim`s.
enum class OnConflict { drop, refuse };
std::optional<Dim> shared_sparse_dim(std::span<const Tensor> operands, OnConflict on_conflict);

/// A result with `sparse_dim`, or else with the first `feature_dim` of `operands` that is among `dims`.
Tensor result_of(std::span<const Tensor> operands, at::Tensor raw, Dims dims, std::optional<Dim> sparse_dim);

/// A result that computes new values from `source`, and so is not sparse.
Tensor computed_from(const Tensor& source, at::Tensor raw, Dims dims);
/// A result that holds values of `source`. `successor` takes the place of a `feature_dim` that is gone.
Tensor moved_from(const Tensor& source, at::Tensor raw, Dims dims, const std::optional<Dim>& successor = {});

}  // namespace dimtag
