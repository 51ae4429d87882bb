#include "dimtag/fill.hpp"

#include <cmath>

#include "dimtag/elementwise.hpp"
#include "fail.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

Tensor full_of_floats_by_default(const Dims& dims, std::int64_t value, FillOptions options) {
  if (!options.dtype && !options.like) options.dtype = at::kFloat;
  return full(dims, value, options);
}

Tensor full_like(const Tensor& other, std::int64_t value) {
  return moved_from(other, other.raw().new_full(other.raw().sizes(), value), other.dims());
}

/// Whether a cast of a tensor without dims lost no more than digits.
bool has_kept_value(const Tensor& before, const Tensor& after) {
  if (after.dtype() == at::kBool || before.dtype() == at::kBool) return true;
  const auto was = before.raw().item<double>();
  const auto is = after.raw().item<double>();
  return c10::isFloatingType(after.dtype()) ? std::isinf(was) == std::isinf(is) : std::trunc(was) == is;
}

}  // namespace

Tensor full(const Dims& dims, const Operand& value, const FillOptions& options) {
  const DType dtype = options.dtype.value_or(options.like ? options.like->dtype() : dtype_of(value));
  require_dtype(dtype, Takes::any, "a filled tensor");
  const auto* given = std::get_if<Tensor>(&value);
  const Tensor element = given != nullptr ? cast(*given, dtype) : as_tensor(value, dtype);
  if (!element.dims().empty()) fail("a fill value cannot have the dims {}", describe(element.dims()));
  if (given != nullptr && !has_kept_value(*given, element))
    fail("the fill value does not fit {}", name_of(dtype));
  if (options.sparse_dim && c10::isFloatingType(dtype)) {
    fail("indices into {} cannot be {}", describe(*options.sparse_dim), name_of(dtype));
  }
  return {expanded(element, dims).contiguous(),
          dims,
          {.sparse_dim = options.sparse_dim, .feature_dim = options.feature_dim}};
}

Tensor zeros(const Dims& dims, const FillOptions& options) {
  return full_of_floats_by_default(dims, 0, options);
}
Tensor ones(const Dims& dims, const FillOptions& options) {
  return full_of_floats_by_default(dims, 1, options);
}
Tensor zeros_like(const Tensor& other) { return full_like(other, 0); }
Tensor ones_like(const Tensor& other) { return full_like(other, 1); }

}  // namespace dimtag
