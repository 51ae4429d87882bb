#include <fmt/ranges.h>

#include <algorithm>

#include "reference/call.hpp"
#include "reference/ops/dims.hpp"
#include "reference/ops/operands.hpp"
#include "reference/row_table.hpp"

namespace dimfuzz::reference {
namespace {

/// How many elements a window reaches to one side, if the call says so.
std::optional<std::int64_t> reach(const Call& call, std::string_view side) {
  if (!call.has(side)) return std::nullopt;
  const Dim amount = call.amount(call[side]);
  require(amount.is_static(), "'{}' must be static", side);
  return amount.largest();
}

std::int64_t reach_to_the_left(const Call& call, std::int64_t width) {
  const std::optional<std::int64_t> given = reach(call, "window_left");
  const std::int64_t right = reach(call, "window_right").value_or(given ? width - 1 - *given : width / 2);
  const std::int64_t left = given.value_or(width - 1 - right);
  require(left >= 0 && right >= 0 && left + 1 + right == width,
          "a window of size {} cannot reach {} to the left and {} to the right", width, left, right);
  return left;
}

/// Every `stride`th position of each sequence, leaving out the last `margin`.
Dim window_starts(const Dim& axis, std::int64_t margin, std::int64_t stride) {
  return derive({axis}, [&](const Point& row) -> std::int64_t {
    const std::int64_t room = axis.size(row) - margin;
    if (room > 0) return 1 + (room - 1) / stride;
    return axis.is_static() ? 0 : room;  // lets `derive` note that the size stopped
  });
}

std::int64_t stride_in(const Dim& amount) {
  require(!amount.is_ragged() && amount.largest() > 0, "'stride' must be one number above 0");
  return amount.largest();
}

Results window(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("spatial_dim");
  const Dim& inner = call.dim("window_dim");
  const Type rows = x.type().with({inner}).without({axis});
  const bool has_stride_tensor = call.is_tensor(call["stride"]);
  const std::int64_t stride =
      has_stride_tensor ? stride_in(call.amount(call["stride"])) : call.integer("stride");
  require(inner.is_static() && inner.largest() > 0, "window dim {} must be static and not empty", inner);
  const Number fill = Number::of_term(x.dtype(), call.has("pad_value") ? call["pad_value"] : Term{0});

  const bool is_same = call.text("padding") == "same";
  const bool keeps_axis = is_same && stride == 1 && !has_stride_tensor;
  require(stride > 1 || has_stride_tensor || !call.has("out_spatial_dim"),
          "'out_spatial_dim' needs a stride");
  const std::int64_t left = is_same ? reach_to_the_left(call, inner.largest()) : 0;
  const Dim out = keeps_axis ? axis
                             : call.out_dim(window_starts(axis, is_same ? 0 : inner.largest() - 1, stride),
                                            "out_spatial_dim");
  const bool masks = call.flag("use_mask", true);
  return {tabulate(keeps_axis ? x.type().with({inner}) : rows.with({out}),
                   [&](const Point& at) {
                     const std::int64_t index = at[out] * stride + at[inner] - left;
                     const std::int64_t length = masks ? x.size(axis, at) : axis.largest();
                     return index < 0 || index >= length ? fill : x[at.with(axis, index)];
                   }),
          out};
}

Results cum_concat_step(const Call& call) {
  const Tensor& frame = call.tensor("source");
  const Tensor& history = call.tensor("prev_accum");
  const Dim& axis = call.dim("axis");
  const Dims rows = history.type().without({axis}).dims;
  require(same_set(frame.dims(), rows), "'source' is over {}, not {}", frame.dims(), rows);
  const Dim out = call.out_dim(sum_of({axis, Dim(1)}), "out_spatial_dim");
  Tensor result = tabulate(mixture({history, frame}, rows).with({out}), [&](const Point& at) {
    return at[out] == history.size(axis, at) ? frame[at] : history[at.with(axis, at[out])];
  });
  result.is_sparse_dim_open = is_partly_sparse({history, frame});
  return {result, out};
}

/// The length of each sequence once its elements are repeated.
Dim repeated_dim(const Tensor& repeats, const Dim& axis) {
  const Dims rows = repeats.type().without({axis}).dims;
  require(is_int(repeats.dtype()) && is_specified(repeats), "'repeats' must be specified ints");
  require(contains_all(rows, axis.dependencies()), "'repeats' lacks a dim that {} depends on", axis);
  for (const Dim& row : rows) require(!contains(row.dependencies(), axis), "dim {} depends on {}", row, axis);
  return Dim(tabulate({rows, repeats.dtype()}, [&](const Point& row) {
    const std::vector<Number> counts = elements_along(repeats, {axis}, row);
    require(std::ranges::all_of(counts, [](const Number& count) { return count.integer() >= 0; }),
            "'repeats' cannot be negative");
    return sum(repeats.dtype(), counts);
  }));
}

/// Each element that is repeated at all keeps one frame, and gets its share of the frames that remain.
Tensor limited_repeats(const Call& call) {
  const Tensor& repeats = call.tensor("repeats");
  const Dim& axis = call.dim("in_spatial_dim");
  const Dim totals = repeated_dim(repeats, axis);
  const double factor = call.number("max_len_factor", DType::float64).real();
  require(factor >= 1, "'max_len_factor' must be 1 or more");
  const RowTable<std::int64_t> reserved(totals.dependencies(), [&](const Point& row) {
    return std::ranges::count_if(elements_along(repeats, {axis}, row), &Number::truth);
  });
  return tabulate({repeats.dims(), repeats.dtype()}, [&](const Point& at) {
    const double limit = factor * static_cast<double>(axis.size(at));
    if (!repeats[at].truth() || static_cast<double>(totals.size(at)) <= limit) return repeats[at];
    const double share = static_cast<double>(repeats[at].integer() - 1) *
                         (limit - static_cast<double>(reserved[at])) /
                         static_cast<double>(totals.size(at) - reserved[at]);
    return Number::of_int(repeats.dtype(), 1 + static_cast<std::int64_t>(share));
  });
}

Results limit_repeats(const Call& call) {
  Tensor limited = limited_repeats(call);
  limited.is_width_open = true;
  return {limited};
}

Results expand_make_non_empty(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("axis");
  const Type rows = x.type().without({axis});
  if (axis.largest() > 0) return {x, axis};
  const Dim out = call.out_dim(derive({axis}, [](const Point&) { return 1; }));
  return {tabulate(rows.with({out}), [&](const Point&) { return Number::of_int(x.dtype(), 0); }), out};
}

Results repeat(const Call& call) {
  const Tensor& x = call.tensor("values");
  const Tensor repeats = call.has("max_len_factor") ? limited_repeats(call) : call.tensor("repeats");
  const Dim& axis = call.dim("in_spatial_dim");
  const Type rows = x.type().without({axis});
  const Dim out = call.out_dim(repeated_dim(repeats, axis), "out_spatial_dim");
  const Type type = rows.with(repeats.dims() - x.dims()).with({out});
  // Where the copies of each element end.
  const RowTable<std::vector<std::int64_t>> ends(repeats.dims() - Dims{axis}, [&](const Point& row) {
    std::vector<std::int64_t> sums;
    for (const Number& count : elements_along(repeats, {axis}, row))
      sums.push_back(count.integer() + (sums.empty() ? 0 : sums.back()));
    return sums;
  });
  const auto element = [&](const Point& at) {
    const auto end = std::ranges::upper_bound(ends[at], at[out]);
    return end == ends[at].end() ? Number::unspecified(x.dtype()) : x[at.with(axis, end - ends[at].begin())];
  };
  return {tabulate(type, element), out};
}

/// `direction` is 1 to the right and -1 to the left.
Results shift(const Call& call, std::int64_t direction) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("axis");
  const Dims rows = x.type().without({axis}).dims;
  const Tensor fill = call.operand(call["pad_value"], x.dtype());
  require(fill.dtype() == x.dtype() && contains_all(rows, fill.dims()),
          "'pad_value' must be {} and may only vary over {}", name_of(x.dtype()), rows);
  const std::int64_t amount = call.amount(call["amount"]).largest();
  Type type = x.type();
  if (call.is_tensor(call["pad_value"])) type.feature_dim.reset();
  return {tabulate(type, [&](const Point& at) {
    const std::int64_t index = at[axis] - direction * amount;
    return index < 0 || index >= x.size(axis, at) ? fill[at] : x[at.with(axis, index)];
  })};
}

Results reverse_sequence(const Call& call) {
  const Tensor& x = call.tensor("tensor");
  const Dim& axis = call.dim("axis");
  require<MissingDim>(contains(x.dims(), axis), "the tensor over {} lacks dim {}", x.dims(), axis);
  const bool masks = call.flag("handle_dynamic_dims");
  return {tabulate(x.type(), [&](const Point& at) {
    const std::int64_t length = masks ? x.size(axis, at) : axis.largest();
    return x[at.with(axis, length - 1 - at[axis])];
  })};
}

}  // namespace

void define_sequence(Meanings& ops) {
  ops["window"] = window;
  ops["cum_concat_step"] = cum_concat_step;
  ops["repeat"] = repeat;
  ops["limit_repeats"] = limit_repeats;
  ops["expand_make_non_empty"] = expand_make_non_empty;
  ops["shift_left"] = [](const Call& call) { return shift(call, -1); };
  ops["shift_right"] = [](const Call& call) { return shift(call, 1); };
  ops["reverse_sequence"] = reverse_sequence;
}

}  // namespace dimfuzz::reference
