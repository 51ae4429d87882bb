// The shape ops that add, remove, cut and regroup axes.
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/call.hpp"
#include "reference/ops/dims.hpp"
#include "reference/ops/operands.hpp"

namespace dimfuzz::reference {
namespace {

void require_static(const Dim& dim) { require(dim.is_static(), "dim {} must be static", dim); }

/// What `split_dims` pads each sequence to a multiple of.
std::int64_t chunk_size(const Call& call) {
  Dims fixed = call.dims("dims");
  const std::size_t varying = std::erase_if(fixed, [](const Dim& dim) { return !dim.is_static(); });
  const bool pads = call.flag("pad_to_multiples", !call.dim("axis").is_static() && varying == 1);
  return pads ? std::max<std::int64_t>(volume(fixed), 1) : 1;
}

Results split_dims(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("axis");
  const Dims dims = call.dims("dims");
  const Type type = x.type().without({axis}).with(dims);
  const Number fill = Number::of_term(x.dtype(), call.has("pad_value") ? call["pad_value"] : Term{0});
  const std::int64_t chunk = chunk_size(call);
  const auto padded = [&](std::int64_t length) { return (length + chunk - 1) / chunk * chunk; };
  if (volume(dims) != padded(axis.largest())) throw WrongSizes(axis, Dim(volume(dims)));
  return {tabulate(type, [&](const Point& at) {
    const std::int64_t index = flat_index(dims, at);
    const std::int64_t length = x.size(axis, at);
    return index >= length && index < padded(length) ? fill : x[at.with(axis, index)];
  })};
}

Results reshape(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dims in = call.dims("in_dims");
  const Dims out = call.dims("out_dims");
  require(!in.empty(), "'in_dims' needs a dim");
  const Type type = x.type().without(in).with(out);
  if (volume(in) != volume(out)) {
    const std::int64_t others = std::max<std::int64_t>(volume(in - Dims{in.back()}), 1);
    throw WrongSizes(in.back(), Dim(volume(out) / others));
  }
  return {tabulate(type, [&](const Point& at) { return x[with_flat_index(at, in, flat_index(out, at))]; })};
}

Results split(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("axis");
  const Type rows = x.type().without({axis});
  Dims pieces;
  for (const Term& name : call["out_dims"].items()) pieces.push_back(call.dim(name));
  require(!pieces.empty(), "'out_dims' needs a dim");
  std::ranges::for_each(pieces | Dims{axis}, require_static);
  require_same_sizes(axis, sum_of(pieces));

  Results results;
  std::int64_t start = 0;
  for (const Dim& piece : pieces) {
    results.emplace_back(
        tabulate(rows.with({piece}), [&](const Point& at) { return x[at.with(axis, start + at[piece])]; }));
    start += piece.largest();
  }
  return results;
}

Results stack(const Call& call) {
  std::vector<Tensor> sources;
  for (const Term& name : call["sources"].items()) sources.push_back(call.tensor(name));
  require(!sources.empty(), "there is nothing to stack");
  const Dims& dims = sources.front().dims();
  for (const Tensor& source : sources) {
    require(same_set(source.dims(), dims), "sources are over {} and {}", dims, source.dims());
  }
  const Dim out = call.out_dim(Dim(std::ssize(sources)));
  Tensor result =
      tabulate(mixture(sources, dims).with({out}), [&](const Point& at) { return sources[at[out]][at]; });
  result.is_sparse_dim_open = is_partly_sparse(sources);
  return {result, out};
}

Tensor entry(const Tensor& x, const Dim& axis, std::int64_t index) {
  return tabulate(x.type().without({axis}), [&](const Point& at) { return x[at.with(axis, index)]; });
}

/// The source's `axis`, which must be static.
const Dim& static_axis(const Call& call) {
  const Dim& axis = call.dim("axis");
  const Dims& dims = call.tensor("source").dims();
  require<MissingDim>(contains(dims, axis), "the tensor over {} lacks dim {}", dims, axis);
  require_static(axis);
  return axis;
}

Results unstack(const Call& call) {
  const Dim& axis = static_axis(call);
  Results entries;
  entries.reserve(axis.largest());
  for (std::int64_t i = 0; i < axis.largest(); ++i)
    entries.emplace_back(entry(call.tensor("source"), axis, i));
  return entries;
}

Results squeeze(const Call& call) {
  const Dim& axis = static_axis(call);
  require_same_sizes(axis, Dim(1));
  return {entry(call.tensor("source"), axis, 0)};
}

Results expand(const Tensor& x, const Dims& dims) {
  return {tabulate(x.type().with(dims), [&](const Point& at) { return x[at]; })};
}

}  // namespace

void define_axes(Meanings& ops) {
  ops["split_dims"] = split_dims;
  ops["reshape"] = reshape;
  ops["split"] = split;
  ops["stack"] = stack;
  ops["unstack"] = unstack;
  ops["squeeze"] = squeeze;
  ops["expand_dim"] = [](const Call& call) { return expand(call.tensor("source"), call.dims("dim")); };
  ops["expand_dims"] = [](const Call& call) { return expand(call.tensor("source"), call.dims("dims")); };
}

}  // namespace dimfuzz::reference
