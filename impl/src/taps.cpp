#include "taps.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>

#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"

namespace dimtag {
namespace {

/// For each output and then each tap, the index that is read, or else the extent of the input.
at::Tensor picks_of(const Slide& slide) {
  const std::int64_t extent = slide.in_dim.max_size();
  const std::int64_t spacing = slide.gaps + 1;
  const at::Tensor picks = at::empty({slide.out_dim.max_size(), slide.size}, at::kLong);
  auto* next = picks.mutable_data_ptr<std::int64_t>();
  for (std::int64_t output = 0; output < slide.out_dim.max_size(); ++output) {
    for (std::int64_t tap = 0; tap < slide.size; ++tap) {
      const std::int64_t position = slide.position(output, tap);
      *next++ = position < 0 || position % spacing != 0 ? extent : std::min(position / spacing, extent);
    }
  }
  return picks.view(-1);
}

/// Puts an axis of outputs and one of taps in the place of `axis`.
at::Tensor read_axis(const at::Tensor& raw, std::int64_t axis, const Slide& slide, const at::Scalar& fill) {
  at::DimVector slot(raw.sizes());
  slot[axis] = 1;
  return at::cat({raw, raw.new_full(slot, fill)}, axis)
      .index_select(axis, picks_of(slide).to(raw.device()))
      .unflatten(axis, {slide.out_dim.max_size(), slide.size});
}

}  // namespace

Dim made_or_given(const Dim& made, const std::optional<Dim>& given) {
  if (given) require_same_sizes(*given, made);
  return given.value_or(made);
}

Slide slide_along(const Dim& in_dim, const SlideOptions& options) {
  const auto& [size, stride, dilation, padding, given] = options;
  const Amount length = calc_conv_out_length(
      in_dim, {.filter_size = size, .stride = stride, .padding = padding, .dilation_rate = dilation});
  const Dim out_dim = made_or_given(std::get<Dim>(length), given);
  std::int64_t left = padding == LengthPadding(NamedPadding::same) ? (size - 1) * dilation / 2 : 0;
  if (const auto* amount = std::get_if<std::int64_t>(&padding)) left = *amount;
  return {in_dim, out_dim, size, stride, dilation, left};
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
  at::Tensor raw = with_padding(source, chained(others, in_dims), fill);
  std::int64_t axis = std::ssize(others);
  for (const Slide& slide : slides) {
    raw = read_axis(raw, axis, slide, fill).movedim(axis + 1, -1);
    ++axis;
  }
  raw = raw.flatten(axis);
  const Dims dims = chained(chained(others, out_dims_of(slides)), {Dim(raw.size(-1), {.name = "taps"})});
  return {with_padding(Tensor(raw, dims), fill), dims};
}

}  // namespace dimtag
