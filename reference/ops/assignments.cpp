// The state ops that write into a parameter.
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/ops/parts.hpp"

namespace dimfuzz::reference {
namespace {

using Update = std::function<Number(const Point& at, const Number& old, const Number& value)>;

/// `written` are the dims that the value may have.
Results assigned(const Call& call, const Dims& written, const Update& update) {
  const Tensor& target = call.tensor("target");
  const Tensor& value = call.tensor("value");
  require(std::ranges::all_of(target.dims(), &Dim::is_static), "a parameter has only static dims");
  require(value.dtype() == target.dtype() && contains_all(written, value.dims()),
          "'value' must be {} and may only vary over {}", name_of(target.dtype()), written);
  require(!target.type().sparse_dim && !value.type().sparse_dim, "an operand has a sparse_dim");
  return {tabulate({target.dims(), target.dtype()},
                   [&](const Point& at) { return update(at, target[at], value[at]); })};
}

Results assign(const Call& call) {
  return assigned(call, call.tensor("target").dims(),
                  [](const Point&, const Number&, const Number& value) { return value; });
}

Results assign_add(const Call& call) {
  return assigned(call, call.tensor("target").dims(),
                  [](const Point&, const Number& old, const Number& value) { return old + value; });
}

Results assign_key(const Call& call) {
  const Dim& axis = call.dim("axis");
  const Dims rows = call.tensor("target").type().without({axis}).dims;
  const std::int64_t key = call.integer("key");
  require(key >= 0 && key < axis.largest(), "'key' is outside dim {}", axis);
  return assigned(call, rows, [&](const Point& at, const Number& old, const Number& value) {
    return at[axis] == key ? value : old;
  });
}

}  // namespace

void define_assignments(Meanings& ops) {
  ops["assign"] = assign;
  ops["assign_add"] = assign_add;
  ops["assign_key"] = assign_key;
}

}  // namespace dimfuzz::reference
