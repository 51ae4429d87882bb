#include "reference/ops/operands.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace dimfuzz::reference {

Dims broadcast(const std::vector<Tensor>& operands, bool freely) {
  Dims dims;
  for (const Tensor& operand : operands) dims = std::move(dims) | operand.dims();
  const auto has_all = [&](const Tensor& operand) { return operand.dims().size() == dims.size(); };
  require(freely || std::ranges::any_of(operands, has_all), "no operand has all of {}", dims);
  return dims;
}

Type mixture(const std::vector<Tensor>& operands, const Dims& dims) {
  Type type{dims, operands.front().dtype()};
  for (const Tensor& operand : operands) {
    require(operand.dtype() == type.dtype, "operands are {} and {}", name_of(type.dtype),
            name_of(operand.dtype()));
    const std::optional<Dim>& sparse_dim = operand.type().sparse_dim;
    require(!sparse_dim || !type.sparse_dim || sparse_dim == type.sparse_dim,
            "operands differ in sparse_dim");
    if (sparse_dim) type.sparse_dim = sparse_dim;
  }
  return type;
}

bool is_partly_sparse(const std::vector<Tensor>& operands) {
  const auto is_sparse = [](const Tensor& operand) { return operand.type().sparse_dim.has_value(); };
  return std::ranges::any_of(operands, is_sparse) && !std::ranges::all_of(operands, is_sparse);
}

Tensor converted(const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) return x;
  return tabulate(x.type().holding(dtype), [&](const Point& at) { return x[at].to(dtype); });
}

}  // namespace dimfuzz::reference
