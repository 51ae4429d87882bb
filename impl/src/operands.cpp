#include "operands.hpp"

#include <ATen/ops/scalar_tensor.h>

#include <utility>

#include "fail.hpp"
#include "half.hpp"
#include "layout.hpp"

namespace dimtag {
namespace {

bool is_among(DType dtype, Takes takes) {
  const bool is_int = dtype == at::kInt || dtype == at::kLong;
  const bool is_float = dtype == at::kFloat || dtype == at::kDouble || is_half(dtype);
  switch (takes) {
    case Takes::any:
      return is_int || is_float || dtype == at::kBool;
    case Takes::bools:
      return dtype == at::kBool;
    case Takes::ints:
      return is_int;
    case Takes::floats:
      return is_float;
    case Takes::numbers:
      return is_int || is_float;
  }
  std::unreachable();
}

std::string_view name_of(Takes takes) {
  return std::array{"bool, int32, int64 or a float", "bool", "int32 or int64", "a float",
                    "int32, int64 or a float"}[std::to_underlying(takes)];
}

at::Tensor scalar(std::int64_t number, DType dtype) {
  const bool fits = dtype == at::kBool ? number == 0 || number == 1
                                       : dtype != at::kInt || std::in_range<std::int32_t>(number);
  if (!fits) fail("{} does not fit {}", number, dimtag::name_of(dtype));
  return narrowed(at::scalar_tensor(number, on_device(widened(dtype))), dtype);
}

at::Tensor scalar(double number, DType dtype) {
  if (!is_among(dtype, Takes::floats)) fail("the float {} does not fit {}", number, dimtag::name_of(dtype));
  // Rounded here, because ATen refuses a number that rounds to infinity.
  const DType wide = widened(dtype);
  return narrowed(
      at::scalar_tensor(wide == at::kFloat ? static_cast<float>(number) : number, on_device(wide)), dtype);
}

}  // namespace

std::string_view name_of(DType dtype) { return c10::getDtypeNames(dtype).first; }

void require_dtype(DType dtype, Takes takes, std::string_view role) {
  if (!is_among(dtype, takes)) fail("{} must be {}, not {}", role, name_of(takes), name_of(dtype));
}

void require_dtype(const Tensor& tensor, Takes takes, std::string_view role) {
  if (is_among(tensor.dtype(), takes)) return;
  require_dtype(tensor.dtype(), takes, fmt::format("{} over {}", role, describe(tensor.dims())));
}

DType dtype_of(const Operand& operand) {
  if (const auto* tensor = std::get_if<Tensor>(&operand)) return tensor->dtype();
  if (std::holds_alternative<bool>(operand)) return at::kBool;
  return std::holds_alternative<double>(operand) ? at::kFloat : at::kInt;
}

Tensor as_tensor(const Operand& operand, DType dtype) {
  if (const auto* tensor = std::get_if<Tensor>(&operand)) {
    if (tensor->dtype() == dtype) return *tensor;
    fail("a tensor over {} is {}, but the other operand is {}", describe(tensor->dims()),
         name_of(tensor->dtype()), name_of(dtype));
  }
  if (const auto* real = std::get_if<double>(&operand)) return {scalar(*real, dtype), {}};
  const auto* flag = std::get_if<bool>(&operand);
  return {scalar(flag != nullptr ? std::int64_t{*flag} : std::get<std::int64_t>(operand), dtype), {}};
}

std::optional<Dim> shared_sparse_dim(std::span<const Tensor> operands, OnConflict on_conflict) {
  std::optional<Dim> shared;
  for (const Tensor& operand : operands) {
    if (!operand.sparse_dim()) continue;
    if (shared && shared != operand.sparse_dim()) {
      if (on_conflict == OnConflict::drop) return std::nullopt;
      fail("cannot mix indices into {} with indices into {}", describe(*shared),
           describe(*operand.sparse_dim()));
    }
    shared = operand.sparse_dim();
  }
  return shared;
}

Tensor result_of(std::span<const Tensor> operands, at::Tensor raw, Dims dims, std::optional<Dim> sparse_dim) {
  TensorOptions options{.sparse_dim = raw.is_floating_point() ? std::nullopt : std::move(sparse_dim)};
  const auto featured = std::ranges::find_if(operands, [&](const Tensor& operand) {
    return operand.feature_dim() && has(dims, *operand.feature_dim());
  });
  if (!options.sparse_dim && featured != operands.end()) options.feature_dim = featured->feature_dim();
  return {std::move(raw), std::move(dims), std::move(options)};
}

Tensor computed_from(const Tensor& source, at::Tensor raw, Dims dims) {
  return result_of({&source, 1}, std::move(raw), std::move(dims), std::nullopt);
}

Tensor moved_from(const Tensor& source, at::Tensor raw, Dims dims, const std::optional<Dim>& successor) {
  const bool is_gone = source.feature_dim() && !has(dims, *source.feature_dim());
  return {std::move(raw),
          std::move(dims),
          {.sparse_dim = source.sparse_dim(), .feature_dim = is_gone ? successor : source.feature_dim()}};
}

}  // namespace dimtag
