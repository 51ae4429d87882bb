#include <fmt/ranges.h>

#include <algorithm>

#include "reference/call.hpp"
#include "reference/invoke.hpp"
#include "reference/ops/operands.hpp"

namespace dimfuzz::reference {
namespace {

/// Positions in `classes`, in the dtype that the call asks for.
Tensor positions(const Call& call, const Dims& dims, const Dim& classes,
                 const std::function<std::int64_t(const Point&)>& position) {
  const DType dtype = call.dtype("dtype", classes.sizes().dtype());
  Tensor range = tabulate({dims, dtype, is_int(dtype) ? std::optional(classes) : std::nullopt},
                          [&](const Point& at) { return Number::of_int(dtype, position(at)); });
  range.is_width_open = !call.has("dtype");
  return range;
}

Tensor ones(const Dims& dims) {
  return tabulate({dims, DType::int64}, [](const Point&) { return Number::of_int(DType::int64, 1); });
}

/// Whether the cell lies behind the end of a sequence of one of `dims`.
bool is_past_end(const Dims& dims, const Point& at) {
  return std::ranges::any_of(dims, [&](const Dim& dim) {
    return at.has_all(dim.dependencies()) && dim.sizes()[at].specified() && at[dim] >= dim.size(at);
  });
}

Results range_over_dim(const Call& call) {
  const Dim& dim = call.dim("dim");
  return {positions(call, {dim}, dim, [&](const Point& at) { return at[dim]; })};
}

Results range_over_dim_strided(const Call& call) {
  const Dim& dim = call.dim("dim");
  const Dim stride = call.amount(call["stride"]);
  require(!contains(stride.dependencies(), dim), "'stride' cannot vary over dim {}", dim);
  const Dim out =
      call.out_dim(std::get<Dim>(reference::invoke("dim_ceildiv", {{"a", dim}, {"b", stride}}).front()));
  Tensor range = positions(call, stride.sizes().type().with({out}).dims, dim,
                           [&](const Point& at) { return at[out] * stride.size(at); });
  range.is_sparse_dim_open = true;
  return {range, out};
}

Results range_over_merged_dims(const Call& call) {
  const Dims dims = call.dims("dims");
  require(!dims.empty(), "'dims' is empty");
  const Dim merged =
      std::get<Dim>(reference::invoke("merge_dims", {{"source", ones(dims)}, {"dims", dims}}).back());
  return {positions(call, dims, merged, [&](const Point& at) { return flat_index(dims, at); })};
}

Results sequence_mask(const Call& call) {
  Dims ragged = call.dims("dims");
  std::erase_if(ragged, std::not_fn(&Dim::is_ragged));
  Dims dims = ragged;
  for (const Dim& dim : ragged) dims = dim.dependencies() | dims;

  Tensor mask = tabulate({dims, DType::boolean}, [](const Point&) { return Number::of_bool(true); });
  mask.padding = [ragged](const Point& at) {
    return is_past_end(ragged, at) ? Number::of_bool(false) : Number::unspecified(DType::boolean);
  };
  return {mask};
}

Tensor count_inside(const Dims& dims) {
  Dims all = dims;
  for (const Dim& dim : dims) all = dim.dependencies() | all;
  return tensor_of("reduce_sum", {{"source", ones(all)}, {"axis", dims}});
}

Results num_elements_of_shape(const Call& call) {
  const Dims dims = call.dims("dims");
  require(!call.has("source") || contains_all(call.tensor("source").dims(), dims),
          "'source' lacks some of {}", dims);
  Tensor count =
      call.flag("use_mask") ? count_inside(dims) : scalar(Number::of_int(DType::int64, volume(dims)));
  count.is_width_open = true;
  return {count};
}

Results masked_fraction_of_shape(const Call& call) {
  const Dims dims = call.dims("dims");
  const Tensor count = count_inside(dims);
  const Number all = Number::of_int(DType::float32, volume(dims));
  return {tabulate(count.type().holding(DType::float32), [&](const Point& at) {
    const Number inside = count[at].to(DType::float32);
    if (!all.truth()) return Number::unspecified(DType::float32);
    return call.flag("inverse") ? all / inside : inside / all;
  })};
}

Results last_frame_position_of_dim(const Call& call) {
  const Dim& dim = call.dim("dim");
  const DType dtype = dim.sizes().dtype();
  Tensor last = tabulate({dim.dependencies(), dtype, dim}, [&](const Point& row) {
    return Number::of_int(dtype, std::max<std::int64_t>(dim.size(row), 1) - 1);
  });
  last.is_width_open = last.is_sparse_dim_open = true;
  return {last};
}

Results linspace_over_dim(const Call& call) {
  const Dim& dim = call.dim("dim");
  const DType dtype = call.dtype("dtype");
  const Tensor start = call.operand(call["start"], dtype);
  const Tensor end = call.operand(call["end"], dtype);
  const Dims& rows = dim.dependencies();
  for (const Tensor& bound : {start, end}) {
    require(bound.dtype() == dtype && contains_all(rows, bound.dims()),
            "a bound must be {} and may only vary over {}", name_of(dtype), rows);
  }
  return {tabulate({rows | Dims{dim}, dtype}, [&](const Point& at) {
    const Number share = Number::of_int(dtype, at[dim]) / Number::of_int(dtype, dim.size(at));
    return start[at] + share * (end[at] - start[at]);
  })};
}

Results copy_masked(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dims dims = call.has("dims") ? call.dims("dims") : x.dims();
  require<MissingDim>(contains_all(x.dims(), dims), "the tensor over {} lacks some of {}", x.dims(), dims);
  const Tensor value = call.operand(call["mask_value"], x.dtype());
  require(contains_all(x.dims(), value.dims()), "'mask_value' may only have the dims {}", x.dims());
  require(x.type().sparse_dim || !value.type().sparse_dim, "only 'mask_value' has a sparse_dim");
  const bool is_mixed = call.is_tensor(call["mask_value"]);

  Tensor result =
      tabulate(is_mixed ? mixture({x, value}, x.dims()) : x.type(), [&](const Point& at) { return x[at]; });
  result.padding = [dims, value](const Point& at) {
    return is_past_end(dims, at) ? value[at] : Number::unspecified(value.dtype());
  };
  result.is_sparse_dim_open = is_mixed && is_partly_sparse({x, value});
  return {result};
}

}  // namespace

void define_mask(Meanings& ops) {
  ops["range_over_dim"] = range_over_dim;
  ops["range_over_dim_strided"] = range_over_dim_strided;
  ops["range_over_merged_dims"] = range_over_merged_dims;
  ops["sequence_mask"] = sequence_mask;
  ops["num_elements_of_shape"] = num_elements_of_shape;
  ops["masked_fraction_of_shape"] = masked_fraction_of_shape;
  ops["last_frame_position_of_dim"] = last_frame_position_of_dim;
  ops["linspace_over_dim"] = linspace_over_dim;
  ops["copy_masked"] = copy_masked;
}

}  // namespace dimfuzz::reference
