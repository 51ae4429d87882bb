#include "reference/ops/reduce.hpp"

#include <algorithm>
#include <cmath>

#include "reference/call.hpp"
#include "reference/domain.hpp"
#include "reference/functions.hpp"
#include "reference/invoke.hpp"
#include "reference/ops/operands.hpp"
#include "reference/row_table.hpp"
#include "reference/running_sum.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

/// A row that is too short to have the element at `at` leaves it open: by its padding, or by a term of its
/// own if another axis is empty there. Returns how many such terms a reduction to the dims `kept` has.
std::int64_t count_absent_rows(const Dims& kept, const Dims& axes, const Point& at, bool masked) {
  std::int64_t count = 0;
  for (const Dim& dim : kept) {
    if (!overlap(axes, dim.dependencies())) continue;
    const Dims others = axes - dim.dependencies();
    for_each_point(axes & dim.dependencies(), at, [&](const Point& row) {
      if (at[dim] < dim.size(row)) return;
      bool is_empty = true;
      (masked ? for_each_point : for_each_cell)(others, row, [&](const Point&) { is_empty = false; });
      count += is_empty ? 1 : 0;
    });
  }
  return count;
}

Number log_mean_exp(DType dtype, const Numbers& terms) {
  return log_sum_exp(dtype, terms) - log(Number::of_int(dtype, std::ssize(terms)));
}

Number any(DType /*unused*/, const Numbers& terms) {
  return std::ranges::fold_left(terms, Number::of_bool(false), logical_or);
}

Number all(DType /*unused*/, const Numbers& terms) {
  return std::ranges::fold_left(terms, Number::of_bool(true), logical_and);
}

template <class Reduce>
auto reduction(Reduce reduce, bool widens_ints = false) {
  return [=](const Call& call) {
    const Tensor& x = call.tensor("source");
    const Dims axes = call.dims("axis");
    const bool masked = call.flag("use_mask");
    Type type = x.type().without(axes);
    if (widens_ints && is_int(type.dtype)) type.dtype = DType::int64;
    return Results{tabulate(type, [&](const Point& at) {
      Numbers terms = elements_along(x, axes, at, masked);
      terms.insert(terms.end(), count_absent_rows(type.dims, axes, at, masked),
                   Number::unspecified(x.dtype()));
      return reduce(type.dtype, terms);
    })};
  };
}

/// Where the element lies that the reduction `extreme` picks.
Results position_of(std::string_view extreme, const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dims axes = call.dims("axis");
  const std::int64_t count = volume(axes);
  const Tensor best = tensor_of(extreme, {{"source", x}, {"axis", axes}, {"use_mask", call["use_mask"]}});
  const auto is_best = [=](const Point& at, std::int64_t index) {
    if (index < 0 || index >= count) return false;
    const Number same = equal(x[with_flat_index(at, axes, index)], best[at]);
    return same.specified() && same.truth();
  };
  Type type{best.dims(), DType::int64};
  if (axes.size() == 1) type.sparse_dim = axes.front();
  Tensor result = tabulate(type, [&](const Point& at) {
    for (std::int64_t index = 0; index < count; ++index) {
      if (is_best(at, index)) return Number::of_int(DType::int64, index);
    }
    return Number::unspecified(DType::int64);
  });
  result.is_also_right = [=](const Point& at, const Number& got) { return is_best(at, got.integer()); };
  return {result};
}

Results reduce_by_mode(const Call& call) {
  return reference::invoke(
      "reduce_" + call.text("mode"),
      {{"source", call.tensor("source")}, {"axis", call.dims("axis")}, {"use_mask", call["use_mask"]}});
}

Results reduce_out(const Call& call) {
  const Tensor& x = call.tensor("source");
  const std::optional<Dim>& features = x.type().feature_dim;
  const Dim pieces(call.integer("num_pieces"));
  require(features && features->is_static() && features->largest() % pieces.largest() == 0,
          "'source' needs a static feature_dim that is a multiple of {}", pieces.largest());
  const Dim runs = call.out_dim(Dim(features->largest() / pieces.largest()));
  const Tensor split =
      tensor_of("split_dims", {{"source", x}, {"axis", *features}, {"dims", Dims{runs, pieces}}});
  const Tensor reduced = tensor_of("reduce", {{"source", split}, {"mode", call["mode"]}, {"axis", pieces}});
  return {tabulate({reduced.dims(), reduced.dtype(), std::nullopt, runs},
                   [&](const Point& at) { return reduced[at]; })};
}

Results cumsum(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("spatial_dim");
  require<MissingDim>(contains(x.dims(), axis), "'source' lacks dim {}", axis);
  const RowTable<Numbers> sums(x.dims() - Dims{axis}, [&](const Point& row) {
    Numbers elements = elements_along(x, {axis}, row, /*masked=*/false);
    RunningSum so_far(x.dtype(), 1);
    for (Number& element : elements) element = (so_far += element).total();
    return elements;
  });
  return {tabulate(x.type(), [&](const Point& at) { return sums[at][at[axis]]; })};
}

/// An op over `a` that computes half floats in float32 and rounds once. Going backwards, a library starts
/// from the rounded result, so there each part may round.
auto rounding_once(Tensor (*op)(const Call&, const Tensor&)) {
  return [op](const Call& call) {
    const Tensor& x = call.tensor("a");
    if (!is_half(x.dtype()) || std::ranges::any_of(x.cells(), &Number::varies)) return Results{op(call, x)};
    return Results{converted(op(call, converted(x, widened(x.dtype()))), x.dtype())};
  };
}

Tensor softmax(const Call& call, const Tensor& x) {
  const Dim& axis = call.dim("axis");
  const auto row = [axes = Dims{axis}, masked = call.flag("use_mask")](const Tensor& of, const Point& at) {
    return elements_along(of, axes, at, masked);
  };
  const Type rows = x.type().without({axis});
  const Tensor peak = tabulate(rows, [&](const Point& at) { return largest(x.dtype(), row(x, at)); });
  const Tensor weight = tabulate(x.type(), [&](const Point& at) {
    return std::isfinite(peak[at].real()) ? exp(x[at] - peak[at].constant()) : Number::unspecified(x.dtype());
  });
  const Tensor total = tabulate(rows, [&](const Point& at) { return sum(x.dtype(), row(weight, at)); });
  return tabulate(x.type(), [&](const Point& at) { return weight[at] / total[at]; });
}

Tensor log_softmax(const Call& call, const Tensor& x) {
  const Dim& axis = call.dim("axis");
  const Tensor total = tabulate(x.type().without({axis}), [&](const Point& at) {
    const Number value = log_sum_exp(x.dtype(), elements_along(x, {axis}, at, call.flag("use_mask")));
    return value.is_finite() ? value : Number::unspecified(x.dtype()).kinked_by(value);
  });
  return tabulate(x.type(), [&](const Point& at) { return x[at] - total[at]; });
}

/// PyTorch's CPU kernel keeps the sum of the exponentials, and its log, in the half dtype.
Results log_softmax_with_rounded_sum(const Call& call) {
  const Tensor y = std::get<Tensor>(rounding_once(log_softmax)(call).front());
  if (!is_half(y.dtype())) return {y};
  const double rounding = facts_of(y.dtype()).epsilon * (1 + std::log1p(call.dim("axis").largest()));
  return {tabulate(y.type(), [&](const Point& at) {
    const Number x = y[at];
    return x.is_finite()
               ? Number::computed(x.dtype(), x.real(), 0, x.error() + rounding).with_tangent(x.tangent())
               : x;
  })};
}

Results matmul(const Call& call) {
  const Tensor& a = call.tensor("a");
  const Tensor& b = call.tensor("b");
  const Dims axes = call.dims("reduce");
  const bool masked = call.flag("use_mask");
  require(a.dtype() == b.dtype(), "operands are {} and {}", name_of(a.dtype()), name_of(b.dtype()));
  const Type type{a.type().without(axes).dims | b.type().without(axes).dims, a.dtype()};
  require_affordable(volume(type.dims) * volume(axes));
  const Dims all = type.with(axes).dims;
  const Domain products(all);
  const Number missing = Number::unspecified(type.dtype);
  return {tabulate(type, [&](const Point& at) {
    RunningSum sum(type.dtype, volume(axes));
    (masked ? for_each_point : for_each_cell)(axes, at, [&](const Point& cell) {
      if (products.has(cell)) return sum.add_product(a[cell], b[cell]);
      sum += missing;
    });
    if (count_absent_rows(type.dims, axes, at, masked) > 0) sum += missing;
    Number total = sum.total();
    if (masked) return total;
    // An operand without the rows has elements where the other has padding.
    for_each_cell(axes, at, [&](const Point& cell) {
      if (!is_inside(axes, cell)) total = total.kinked_by(a[cell]).kinked_by(b[cell]);
    });
    return total;
  })};
}

}  // namespace

Number mean(DType dtype, const Numbers& terms) {
  if (terms.empty()) return Number::unspecified(dtype);
  return sum(dtype, terms) / Number::of_int(dtype, std::ssize(terms));
}

Number largest(DType dtype, const Numbers& terms) {
  return std::ranges::fold_left_first(terms, maximum).value_or(Number::unspecified(dtype));
}

Number smallest(DType dtype, const Numbers& terms) {
  return std::ranges::fold_left_first(terms, minimum).value_or(Number::unspecified(dtype));
}

void define_reduce(Meanings& ops) {
  ops["reduce_sum"] = reduction(sum, /*widens_ints=*/true);
  ops["reduce_mean"] = reduction(mean);
  ops["reduce_max"] = reduction(largest);
  ops["reduce_min"] = reduction(smallest);
  ops["reduce_any"] = reduction(any);
  ops["reduce_all"] = reduction(all);
  ops["reduce_logsumexp"] = reduction(log_sum_exp);
  ops["reduce_logmeanexp"] = reduction(log_mean_exp);
  ops["reduce_argmax"] = [](const Call& call) { return position_of("reduce_max", call); };
  ops["reduce_argmin"] = [](const Call& call) { return position_of("reduce_min", call); };
  ops["reduce"] = reduce_by_mode;
  ops["reduce_out"] = reduce_out;
  ops["cumsum"] = cumsum;
  ops["softmax"] = rounding_once(softmax);
  ops["log_softmax"] = log_softmax_with_rounded_sum;
  ops["matmul"] = matmul;
}

}  // namespace dimfuzz::reference
