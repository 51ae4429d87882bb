#include "taps.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>

#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"

namespace dimtag {
namespace {

/// Puts the two axes of `index` in the place of `axis`.
at::Tensor read_axis(const at::Tensor& raw, std::int64_t axis, const at::Tensor& index,
                     const at::Scalar& fill) {
  const std::int64_t extent = raw.size(axis);
  at::DimVector slot(raw.sizes());
  slot[axis] = 1;
  const at::Tensor picks = index.masked_fill(index.lt(0).logical_or(index.ge(extent)), extent);
  return at::cat({raw, raw.new_full(slot, fill)}, axis)
      .index_select(axis, picks.flatten())
      .unflatten(axis, index.sizes());
}

}  // namespace

Dim made_or_given(const Dim& made, const std::optional<Dim>& given) {
  if (given) require_same_sizes(*given, made);
  return given.value_or(made);
}

at::Tensor tap_positions(const Dim& out_dim, std::int64_t size, std::int64_t stride, std::int64_t dilation,
                         std::int64_t left) {
  const at::Tensor starts = at::arange(out_dim.max_size(), on_device(at::kLong)).mul(stride).sub(left);
  return starts.unsqueeze(1).add(at::arange(size, on_device(at::kLong)).mul(dilation));
}

Slide slide_along(const Dim& in_dim, const SlideOptions& options) {
  const auto& [size, stride, dilation, padding, given] = options;
  const Amount length = calc_conv_out_length(
      in_dim, {.filter_size = size, .stride = stride, .padding = padding, .dilation_rate = dilation});
  const Dim out_dim = made_or_given(std::get<Dim>(length), given);
  std::int64_t left = padding == LengthPadding(NamedPadding::same) ? (size - 1) * dilation / 2 : 0;
  if (const auto* amount = std::get_if<std::int64_t>(&padding)) left = *amount;
  return {in_dim, out_dim, tap_positions(out_dim, size, stride, dilation, left)};
}

Dims out_dims_of(const std::vector<Slide>& slides) {
  return {std::from_range, slides | std::views::transform(&Slide::out_dim)};
}

void require_independent(const Tensor& source, const Dims& dims) {
  for (const Dim& dim : source.dims()) {
    if (has_any(dim.dependencies(), dims)) {
      fail("{} may not depend on {}", describe(dim), describe(common(dims, dim.dependencies())));
    }
  }
}

Tensor read_taps(const Tensor& source, const std::vector<Slide>& slides, const at::Scalar& fill) {
  const Dims in_dims(std::from_range, slides | std::views::transform(&Slide::in_dim));
  require_axes(source, in_dims);
  require_independent(source, chained(in_dims, out_dims_of(slides)));
  const Dims others = without(source.dims(), in_dims);
  const Dims order = chained(others, in_dims);
  const std::optional<Tensor> valid = valid_mask(order, order);

  at::Tensor raw = source.raw_as(order);
  if (valid) raw = raw.masked_fill(valid->raw_as(order).logical_not(), fill);
  std::int64_t axis = std::ssize(others);
  for (const Slide& slide : slides) {
    raw = read_axis(raw, axis, slide.index, fill).movedim(axis + 1, -1);
    ++axis;
  }
  raw = raw.flatten(axis);
  const Dims dims = chained(chained(others, out_dims_of(slides)), {Dim(raw.size(-1), {.name = "taps"})});
  return {with_padding(Tensor(raw, dims), fill), dims};
}

}  // namespace dimtag
