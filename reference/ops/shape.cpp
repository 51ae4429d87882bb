#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "reference/call.hpp"
#include "reference/invoke.hpp"
#include "reference/ops/dims.hpp"
#include "reference/ops/operands.hpp"
#include "reference/ops/parts.hpp"

namespace dimfuzz::reference {
namespace {

/// Pieces to be laid end to end, as the op sees them.
Dims lay_out(Dims pieces, bool handle_dynamic_dims) {
  const bool leaves_gaps = std::ranges::any_of(pieces | std::views::take(pieces.size() - 1), &Dim::is_ragged);
  if (leaves_gaps && !handle_dynamic_dims) std::ranges::transform(pieces, pieces.begin(), at_largest);
  return pieces;
}

/// The index inside a sequence that a mode other than `constant` repeats at `index`.
std::int64_t repeated_index(std::string_view mode, std::int64_t index, std::int64_t length) {
  if (index >= 0 && index < length) return index;
  std::int64_t repeated = index < 0 ? 0 : length - 1;
  if (mode == "reflect") repeated = 2 * repeated - index;
  if (mode == "circular") repeated = index < 0 ? index + length : index - length;
  require(repeated >= 0 && repeated < length, "a sequence of length {} is too short to pad by {}", length,
          mode);
  return repeated;
}

struct PaddedAxis {
  Dim axis;
  /// The left amount, the axis, and the right amount unless it is none.
  Dims pieces;
  Dim out;

  [[nodiscard]] std::int64_t left(const Point& row) const { return pieces[0].size(row); }
  [[nodiscard]] std::int64_t length(const Point& row) const { return pieces[1].size(row); }
  [[nodiscard]] std::int64_t right(const Point& row) const {
    return pieces.size() > 2 ? pieces[2].size(row) : 0;
  }
};

PaddedAxis padded_axis(const Call& call, const Dim& axis, const Term::List& amounts, const Dims& rows) {
  Dims pieces{call.amount(amounts[0]), axis};
  if (amounts[1] != Term{0} || call.text("mode") == "circular") pieces.push_back(call.amount(amounts[1]));
  for (const Term& amount : amounts) {
    require(contains_all(rows, call.amount(amount).dependencies()), "an amount may only vary over {}", rows);
  }
  pieces = lay_out(pieces, call.flag("handle_dynamic_dims", true));
  return {axis, pieces, sum_of(pieces)};
}

Results pad(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dims axes = call.dims("axes");
  const Term::List padding = call["padding"].items();
  const Dims given_dims = call.dims("out_dims");
  require(padding.size() == axes.size(), "'padding' needs one pair for each axis");
  require(!call.has("out_dims") || given_dims.size() == axes.size(),
          "'out_dims' needs one dim for each axis");
  const std::string& mode = call.text("mode");
  require(mode == "constant" || !call.has("value"), "mode {} takes no value", mode);
  const Type rows = x.type().without(axes);
  const Tensor value = call.operand(call.has("value") ? call["value"] : Term{0}, x.dtype());
  require(value.dtype() == x.dtype() && contains_all(rows.dims, value.dims()),
          "'value' must be {} and may only vary over {}", name_of(x.dtype()), rows.dims);

  std::vector<PaddedAxis> padded;
  Dims outs;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    padded.push_back(padded_axis(call, axes[i], padding[i].items(), rows.dims));
    if (!given_dims.empty()) require_same_sizes(given_dims[i], padded[i].out);
    outs.push_back(padded[i].out = given_dims.empty() ? padded[i].out : given_dims[i]);
    const auto has_role_in = [&](const Dim& axis) {
      return axis == outs[i] || contains(axis.dependencies(), outs[i]);
    };
    require(outs[i] == axes[i] || std::ranges::none_of(axes, has_role_in), "out dim {} has another role",
            outs[i]);
  }
  Type type = rows.with(outs);
  if (call.is_tensor(call["value"])) type.feature_dim.reset();

  for (const PaddedAxis& each : mode == "constant" ? std::span<PaddedAxis>() : padded) {
    for_each_point(x.dims() - Dims{each.axis}, {}, [&](const Point& row) {
      if (each.left(row) > 0) repeated_index(mode, -each.left(row), each.length(row));
      if (each.right(row) > 0) repeated_index(mode, each.length(row) + each.right(row) - 1, each.length(row));
    });
  }

  // An axis's lengths may hang on where we are along another.
  const Dims order = nesting_order(axes);
  Results results{tabulate(type, [&](const Point& at) {
    Point from = at.only(rows.dims);
    bool is_value = false;
    for (const Dim& axis : order) {
      const PaddedAxis& each = *std::ranges::find(padded, axis, &PaddedAxis::axis);
      const std::int64_t index = at[each.out] - each.left(from);
      const std::int64_t length = each.length(from);
      if (index >= length + each.right(from)) return Number::unspecified(x.dtype());
      is_value |= mode == "constant" && (index < 0 || index >= length);
      from.set(axis, mode == "constant" ? index : repeated_index(mode, index, length));
    }
    return is_value ? value[from] : x[from];
  })};
  results.append_range(outs);
  return results;
}

Results concat(const Call& call) {
  std::vector<Tensor> sources;
  Dims axes;
  Dims rows;
  for (const Term& pair : call["sources"].items()) {
    sources.push_back(call.tensor(pair.items()[0]));
    axes.push_back(call.dim(pair.items()[1]));
    rows = rows | sources.back().type().without({axes.back()}).dims;
  }
  for (const auto& [source, axis] : std::views::zip(sources, axes)) {
    require(!contains(rows, axis), "dim {} is joined in one source and kept in another", axis);
    require(call.flag("allow_broadcast") || contains_all(source.dims(), rows), "a source lacks some of {}",
            rows);
  }
  const Dims pieces = lay_out(axes, call.flag("handle_dynamic_dims", true));
  const Dim out = call.out_dim(sum_of(pieces));
  const Type type = sources.size() == 1 ? sources[0].type().without(axes) : mixture(sources, rows);
  Tensor result = tabulate(type.with({out}), [&](const Point& at) {
    const Point row = at.only(rows);
    std::int64_t index = at[out];
    for (const auto& [source, axis, piece] : std::views::zip(sources, axes, pieces)) {
      if (index < piece.size(row)) return source[row.with(axis, index)];
      index -= piece.size(row);
    }
    return Number::unspecified(type.dtype);
  });
  result.is_sparse_dim_open = is_partly_sparse(sources);
  return {result, out};
}

Results concat_features(const Call& call) {
  std::vector<Given> sources;
  for (const Term& name : call["sources"].items()) {
    const Tensor& source = call.tensor(name);
    require(source.type().feature_dim.has_value(), "a source has no feature_dim");
    sources.emplace_back(std::vector<Given>{source, *source.type().feature_dim});
  }
  const Results joined =
      reference::invoke("concat", {{"sources", sources}, {"allow_broadcast", call["allow_broadcast"]}});
  const auto& result = std::get<Tensor>(joined[0]);
  Type type = result.type();
  type.feature_dim = std::get<Dim>(joined[1]);
  return {tabulate(type, [&](const Point& at) { return result[at]; })};
}

Results merge_dims(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dims dims = call.dims("dims");
  const Type rows = x.type().without(dims);
  if (dims.size() == 1 && !call.has("out_dim")) return {x, dims.front()};
  const auto leaves_gaps = [&](const Dim& dim) {
    return dim.is_ragged() && (dim != dims.front() || overlap(dim.dependencies(), dims));
  };
  Dims factors = dims;
  if (std::ranges::any_of(dims, leaves_gaps)) std::ranges::transform(dims, factors.begin(), at_largest);
  const Dim out = call.out_dim(product_of(factors));
  return {tabulate(rows.with({out}), [&](const Point& at) { return x[with_flat_index(at, dims, at[out])]; }),
          out};
}

Tensor relabel(const Tensor& x, const Dim& from, const Dim& to) {
  return tabulate(x.type().without({from}).with({to}),
                  [&](const Point& at) { return x[at.with(from, at[to])]; });
}

Results replace_dim(const Call& call) {
  const Dim& in = call.dim("in_dim");
  const Dim out = call.out_dim(sum_of({in}));
  return {relabel(call.tensor("source"), in, out), out};
}

Results replace_dim_v2(const Call& call) {
  const Dim& in = call.dim("in_dim");
  const Dim& out = call.dim("out_dim");
  require(in != out, "the tensor already has dim {}", out);
  require(out.largest() <= in.largest() || call.flag("allow_expand"), "dim {} may not grow to {}", in, out);
  require(out.largest() >= in.largest() || call.flag("allow_shrink"), "dim {} may not shrink to {}", in, out);
  return {relabel(call.tensor("source"), in, out)};
}

}  // namespace

void define_shape(Meanings& ops) {
  ops["pad"] = pad;
  ops["concat"] = concat;
  ops["concat_features"] = concat_features;
  ops["merge_dims"] = merge_dims;
  ops["replace_dim"] = replace_dim;
  ops["replace_dim_v2"] = replace_dim_v2;
  define_axes(ops);
  define_copies(ops);
}

}  // namespace dimfuzz::reference
