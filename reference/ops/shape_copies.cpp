// The shape ops that copy a tensor. Storage order is no part of a value, so many only check their arguments.
#include <fmt/ranges.h>

#include <algorithm>

#include "reference/invoke.hpp"
#include "reference/ops/parts.hpp"

namespace dimfuzz::reference {
namespace {

void require_position(const Call& call, std::string_view parameter, std::int64_t rank) {
  const std::int64_t position = call.integer(parameter);
  require(position >= -rank && position < rank, "'{}' is no position among {} axes", parameter, rank);
}

auto reordering(std::string_view one, std::string_view other) {
  return [=](const Call& call) -> Results {
    const Tensor& x = call.tensor("source");
    for (const std::string_view parameter : {one, other})
      require_position(call, parameter, std::ssize(x.dims()));
    return {x};
  };
}

Results copy_transpose(const Call& call) {
  const Tensor& x = call.tensor("source");
  require(x.type().without(call.dims("perm")).dims.empty(), "'perm' must have all of {}", x.dims());
  return {x};
}

Results copy_with_feature_last(const Call& call) {
  require(call.tensor("source").type().feature_dim.has_value(), "the tensor has no feature_dim");
  return {call.tensor("source")};
}

Results compatible(const Tensor& x, const Dims& dims, std::optional<Dim> feature_dim) {
  require(contains_all(dims, x.dims()), "a tensor over {} does not broadcast to {}", x.dims(), dims);
  return {tabulate({dims, x.dtype(), x.type().sparse_dim, std::move(feature_dim)},
                   [&](const Point& at) { return x[at]; })};
}

Results copy_compatible_to_dims(const Call& call) {
  return compatible(call.tensor("source"), call.dims("dims"), call.tensor("source").type().feature_dim);
}

Results copy_compatible_to(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Tensor& data = call.tensor("data");
  require(x.dtype() == data.dtype() && x.type().sparse_dim.has_value() == data.type().sparse_dim.has_value(),
          "the operands need one dtype, and both or neither a sparse_dim");
  return compatible(x, data.dims(), std::nullopt);
}

Results copy_add_dim_by_tag(const Call& call) {
  const Tensor& x = call.tensor("source");
  if (call.has("axis")) require_position(call, "axis", std::ssize(x.dims()) + 1);
  return reference::invoke("expand_dim", {{"source", x}, {"dim", call.dim("dim_tag")}});
}

Results copy_squeeze_axes(const Call& call) {
  Tensor x = call.tensor("source");
  for (const Dim& axis : call.dims("axes")) x = tensor_of("squeeze", {{"source", x}, {"axis", axis}});
  return {x};
}

Results declare_same_as(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("axis");
  require<MissingDim>(contains(x.dims(), axis), "the tensor over {} lacks dim {}", x.dims(), axis);
  return {x};
}

void require_complex_parts(const Tensor& x) {
  require(facts_of(x.dtype()).epsilon <= facts_of(DType::float32).epsilon, "no complex dtype has parts of {}",
          name_of(x.dtype()));
}

Results make_complex(const Call& call) {
  require_complex_parts(call.tensor("real"));
  Arguments arguments{{"sources", std::vector<Given>{call.tensor("real"), call.tensor("imag")}}};
  if (call.has("out_dim")) arguments.emplace_back("out_dim", call.dim("out_dim"));
  return reference::invoke("stack", arguments);
}

Results real_as_complex(const Call& call) {
  const Tensor& x = call.tensor("x");
  const Dim& pair = call.dim("pair_dim");
  require_complex_parts(x);
  const Dims dims = x.type().without({pair}).with({pair}).dims;
  require(pair.is_static() && pair.largest() == 2, "dim {} must be static and of size 2", pair);
  return {tabulate({dims, x.dtype()}, [&](const Point& at) { return x[at]; })};
}

/// A new dim for each old one, whose sizes lie over the new dims too.
class Renewal {
 public:
  explicit Renewal(const Dims& dims) : old_(nesting_order(dims)) {
    for (const Dim& dim : old_) {
      if (dim.is_static()) {
        new_.emplace_back(dim.largest());
        continue;
      }
      const Tensor stopped = tabulate({dim.dependencies(), DType::boolean},
                                      [&](const Point& row) { return Number::of_bool(dim.stopped(row)); });
      new_.emplace_back(of(dim.sizes()), of(stopped));
    }
  }

  [[nodiscard]] const Dim& of(const Dim& dim) const {
    const auto place = std::ranges::find(old_, dim) - old_.begin();
    require(place < std::ssize(new_), "'dims' lacks dim {}", dim);
    return new_[place];
  }

  [[nodiscard]] Tensor of(const Tensor& x) const {
    Type type{{}, x.dtype()};
    for (const Dim& dim : x.dims()) type.dims.push_back(of(dim));
    if (x.type().sparse_dim) type.sparse_dim = of(*x.type().sparse_dim);
    if (x.type().feature_dim) type.feature_dim = of(*x.type().feature_dim);
    return tabulate(type, [&](const Point& at) {
      Point before;
      for (const Dim& dim : x.dims()) before.set(dim, at[of(dim)]);
      return x[before];
    });
  }

 private:
  Dims old_;
  Dims new_;
};

Results pickle(const Call& call) {
  const Dims dims = call.dims("dims");
  const Renewal renewal(dims);
  Results results{renewal.of(call.tensor("source"))};
  for (const Dim& dim : dims) results.emplace_back(renewal.of(dim));
  return results;
}

}  // namespace

void define_copies(Meanings& ops) {
  ops["copy"] = [](const Call& call) { return Results{call.tensor("tensor")}; };
  ops["deepcopy"] = [](const Call& call) { return Results{call.tensor("source")}; };
  ops["copy_transpose"] = copy_transpose;
  ops["copy_move_axis"] = reordering("old_axis", "new_axis");
  ops["copy_swap_axes"] = reordering("axis1", "axis2");
  ops["copy_with_feature_last"] = copy_with_feature_last;
  ops["copy_compatible_to_dims"] = copy_compatible_to_dims;
  ops["copy_compatible_to"] = copy_compatible_to;
  ops["copy_add_dim_by_tag"] = copy_add_dim_by_tag;
  ops["copy_squeeze_axes"] = copy_squeeze_axes;
  ops["declare_same_as"] = declare_same_as;
  ops["pickle"] = pickle;
  ops["make_complex"] = make_complex;
  ops["real_as_complex"] = real_as_complex;
}

}  // namespace dimfuzz::reference
