#include <fmt/ranges.h>

#include <algorithm>

#include "reference/call.hpp"
#include "reference/operands.hpp"

namespace dimfuzz::reference {
namespace {

Results range_over_dim(const Call& call) {
  const Dim& dim = call.dim("dim");
  const DType dtype = call.dtype("dtype", dim.sizes().dtype());
  Tensor range = tabulate({{dim}, dtype, is_int(dtype) ? std::optional(dim) : std::nullopt},
                          [&](const Point& at) { return Number::of_int(dtype, at[dim]); });
  range.is_width_open = !call.has("dtype");
  return {range};
}

Results sequence_mask(const Call& call) {
  Dims ragged = call.dims("dims");
  std::erase_if(ragged, std::not_fn(&Dim::is_ragged));
  Dims dims = ragged;
  for (const Dim& dim : ragged) dims = dim.dependencies() | dims;

  Tensor mask = tabulate({dims, DType::boolean}, [](const Point&) { return Number::of_bool(true); });
  mask.padding = [ragged](const Point& at) {
    const auto has_ended = [&](const Dim& dim) {
      return dim.sizes()[at].specified() && at[dim] >= dim.size(at);
    };
    return std::ranges::any_of(ragged, has_ended) ? Number::of_bool(false)
                                                  : Number::unspecified(DType::boolean);
  };
  return {mask};
}

}  // namespace

void define_mask(Meanings& ops) {
  ops["range_over_dim"] = range_over_dim;
  ops["sequence_mask"] = sequence_mask;
}

}  // namespace dimfuzz::reference
