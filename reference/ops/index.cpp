#include <fmt/ranges.h>

#include <algorithm>

#include "reference/call.hpp"
#include "reference/invoke.hpp"
#include "reference/ops/dims.hpp"
#include "reference/ops/operands.hpp"

namespace dimfuzz::reference {
namespace {

Results gather(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Tensor indices = call.operand(call["indices"], DType::int64);
  require(is_int(indices.dtype()) && is_specified(indices), "indices must be specified ints");
  require(call.has("axis") || indices.type().sparse_dim, "without 'axis', the indices need a sparse_dim");
  const Dim axis = call.has("axis") ? call.dim("axis") : *indices.type().sparse_dim;
  const bool clips = call.flag("clip_to_valid");

  Type type = x.type().without({axis});
  type.dims = type.dims | indices.dims();
  const auto index_at = [&](const Point& at) {
    const std::int64_t length = axis.size(at);
    const std::int64_t index = indices[at].integer();
    if (clips && axis.largest() > 0) return std::min(std::max<std::int64_t>(index, 0), length - 1);
    require<OutOfRange>(index >= 0 && index < length, "index {} is outside dim {} of size {}", index, axis,
                        length);
    return index;
  };
  // Each index counts, also where the result has no element for it.
  for_each_point(indices.dims() | (axis.dependencies() & type.dims), {}, index_at);
  return {tabulate(type, [&](const Point& at) { return x[at.with(axis, index_at(at))]; })};
}

/// `start` or `end` of a slice.
class Bound {
 public:
  Bound(const Call& call, const Term& term, const Dim& if_none)
      : from_end_(term.is<std::int64_t>() && term.as<std::int64_t>() < 0), amount_(if_none) {
    if (term.is<std::int64_t>()) {
      amount_ = Dim(std::abs(std::clamp(term.as<std::int64_t>(), -max_elements, max_elements)));
    } else if (!term.is<None>()) {
      amount_ = call.amount(term);
    }
  }

  [[nodiscard]] const Dim& amount() const { return amount_; }
  [[nodiscard]] std::int64_t index(std::int64_t length, const Point& at) const {
    return from_end_ ? length - amount_.size(at) : amount_.size(at);
  }

 private:
  bool from_end_;
  Dim amount_;
};

void require_rows(const Dim& amount, const Dims& rows) {
  require(contains_all(rows, amount.dependencies()), "a bound may only vary over {}", rows);
}

/// `size` elements from `start`.
Results window(const Call& call, const Tensor& x, const Dim& axis, const Bound& start, const Type& rows) {
  require(!call.has("end") && !call.has("step"), "'size' excludes 'end' and 'step'");
  const Dim size = call.amount(call["size"]);
  if (!call.is_dim(call["size"])) require_rows(size, rows.dims);
  require(!contains(rows.dims, size), "the tensor already has dim {}", size);
  const Dim out = call.out_dim(size);
  for_each_point(rows.dims, {}, [&](const Point& row) {
    const std::int64_t length = x.size(axis, row);
    const std::int64_t first = start.index(length, row);
    require(first >= 0 && first + out.size(row) <= length, "the slice leaves dim {} of size {}", axis,
            length);
  });
  return {tabulate(rows.with({out}),
                   [&](const Point& at) {
                     const Point row = at.only(rows.dims);
                     return x[at.with(axis, start.index(x.size(axis, row), row) + at[out])];
                   }),
          out};
}

/// Python's `x[start:end:step]`.
Results range(const Call& call, const Tensor& x, const Dim& axis, const Bound& start, const Type& rows) {
  const Bound end(call, call["end"], axis);
  if (call.has("end")) require_rows(end.amount(), x.dims() - Dims{axis});
  const Dim stride = call.has("step") ? call.amount(call["step"]) : Dim(1);
  require(!stride.is_ragged() && stride.largest() > 0, "'step' must be one number above 0");
  const std::int64_t step = stride.largest();

  const auto first = [&](std::int64_t length, const Point& row) {
    return std::max<std::int64_t>(start.index(length, row), 0);
  };
  const auto stop = [&](std::int64_t length, const Point& row) {
    return std::min(end.index(length, row), length);
  };
  const Dims operands{axis, start.amount(), end.amount(), stride};
  const bool is_static = std::ranges::all_of(operands, &Dim::is_static);
  const Dim out = call.out_dim(derive(operands, [&](const Point& row) -> std::int64_t {
    const std::int64_t span = stop(axis.size(row), row) - first(axis.size(row), row);
    if (span < 0) return is_static ? 0 : span;  // stops at 0, like a subtraction
    return (span + step - 1) / step;
  }));
  return {tabulate(rows.with({out}),
                   [&](const Point& at) {
                     const Point row = at.only(rows.dims);
                     const std::int64_t length = x.size(axis, row);
                     const std::int64_t index = first(length, row) + at[out] * step;
                     return index < stop(length, row) ? x[at.with(axis, index)]
                                                      : Number::unspecified(x.dtype());
                   }),
          out};
}

Results slice(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("axis");
  const Bound start(call, call["start"], Dim(0));
  Type rows = x.type().without({axis});
  require(!contains(start.amount().dependencies(), axis), "'start' cannot vary over the axis itself");
  rows.dims = rows.dims | start.amount().dependencies();

  if (call.has("size")) return window(call, x, axis, start, rows);
  const bool takes_all =
      (!call.has("start") || call["start"] == Term{0}) && !call.has("end") && !call.has("step");
  if (takes_all && !call.has("out_dim")) return {x, axis};
  return range(call, x, axis, start, rows);
}

/// `on` where a label names the position along `axis`, and `off` elsewhere.
Results spread(const Tensor& labels, std::optional<Dim> axis, const Given& on, const Given& off) {
  if (!axis) axis = labels.type().sparse_dim;
  require(axis.has_value(), "without 'axis', the labels need a sparse_dim");
  require(!is_float(labels.dtype()), "labels cannot be {}", name_of(labels.dtype()));
  for_each_point(labels.dims(), {}, [&](const Point& at) {
    const Number label = labels[at];
    require(!label.specified() || (label.integer() >= 0 && label.integer() < axis->size(at)),
            "label {} is outside dim {}", label.integer(), *axis);
  });
  const Tensor is_named = tabulate(Type{labels.dims(), DType::boolean}.with({*axis}), [&](const Point& at) {
    return equal(labels[at].to(DType::int64), Number::of_int(DType::int64, at[*axis]));
  });
  return reference::invoke("where", {{"cond", is_named}, {"true_", on}, {"false_", off}});
}

Results sparse_to_dense(const Call& call) {
  const auto given = [&](const Term& term) { return call.is_tensor(term) ? Given(call.tensor(term)) : term; };
  return spread(call.operand(call["labels"], DType::int64), call.optional_dim("axis"),
                given(call["label_value"]), given(call["other_value"]));
}

Results one_hot(const Call& call) { return spread(call.tensor("source"), std::nullopt, 1.0, 0.0); }

Results smooth_one_hot(const Call& call) {
  const Tensor& labels = call.tensor("source");
  const std::optional<Dim>& classes = labels.type().sparse_dim;
  require(classes && !classes->is_ragged() && classes->largest() > 1,
          "the labels need a sparse_dim of two classes or more");
  const Tensor share = call.operand(call["label_prob"], DType::float32);
  require(contains_all(labels.dims(), share.dims()), "'label_prob' may only vary over {}", labels.dims());
  const DType dtype = share.dtype();
  const Tensor rest = tabulate(share.type(), [&](const Point& at) {
    return (Number::of_int(dtype, 1) - share[at]) / Number::of_int(dtype, classes->largest() - 1);
  });
  return spread(labels, std::nullopt, share, rest);
}

Results set_sparse_dim(const Call& call) {
  const Tensor& x = call.tensor("source");
  require(!is_float(x.dtype()) && !x.type().feature_dim, "labels are no floats, and have no feature_dim");
  return {tabulate({x.dims(), x.dtype(), call.dim("sparse_dim")}, [&](const Point& at) { return x[at]; })};
}

Results slice_update(const Call& call) {
  const Tensor& x = call.tensor("target");
  const Tensor& frame = call.tensor("value");
  const Dim& axis = call.dim("axis");
  const Dims rows = x.type().without({axis}).dims;
  require(same_set(frame.dims(), rows), "'value' is over {}, not {}", frame.dims(), rows);
  require(frame.type().sparse_dim == x.type().sparse_dim, "the operands differ in sparse_dim");
  const Dim start = call.amount(call["start"]);
  require(!start.is_ragged() && start.largest() < axis.largest(), "'start' must be one index into {}", axis);
  return {tabulate(mixture({x, frame}, x.dims()),
                   [&](const Point& at) { return at[axis] == start.largest() ? frame[at] : x[at]; })};
}

Results scatter_count(const Call& call) {
  const Tensor& indices = call.tensor("indices");
  const Tensor ones =
      tabulate({indices.dims(), DType::int32}, [](const Point&) { return Number::of_int(DType::int32, 1); });
  Arguments arguments{{"source", ones},
                      {"indices", indices},
                      {"indices_dim", call.dims("indices_dim")},
                      {"fill_value", call["fill_value"]}};
  if (call.has("out_dim")) arguments.emplace_back("out_dim", call.dims("out_dim"));
  return reference::invoke("scatter", arguments);
}

}  // namespace

void define_index(Meanings& ops) {
  ops["gather"] = gather;
  ops["slice"] = slice;
  ops["sparse_to_dense"] = sparse_to_dense;
  ops["one_hot"] = one_hot;
  ops["smooth_one_hot"] = smooth_one_hot;
  ops["set_sparse_dim"] = set_sparse_dim;
  ops["slice_update"] = slice_update;
  ops["scatter_count"] = scatter_count;
  define_scatters(ops);
}

}  // namespace dimfuzz::reference
