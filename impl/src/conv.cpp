#include "dimtag/conv.hpp"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/convolution.h>
#include <ATen/ops/ones.h>

#include <limits>

#include "dimtag/dims.hpp"
#include "fail.hpp"
#include "layout.hpp"
#include "operands.hpp"
#include "taps.hpp"

namespace dimtag {
namespace {

/// Takes options apart by spatial dim.
class SpatialDims {
 public:
  SpatialDims(const Tensor& source, const Dims& in_dims, const std::optional<Dims>& out_dims)
      : in_dims_(in_dims), out_dims_(out_dims) {
    require_dtype(source, Takes::floats, "the source");
    require_axes(source, in_dims);
    if (in_dims.empty() || in_dims.size() > 3)
      fail("a window needs 1 to 3 spatial dims, not {}", describe(in_dims));
  }

  template <class T>
  [[nodiscard]] T item(const std::vector<T>& list, std::size_t i) const {
    if (list.size() != in_dims_.size()) fail("a list of {} does not fit {}", list.size(), describe(in_dims_));
    return list[i];
  }

  template <class T>
  [[nodiscard]] T item(const PerDim<T>& values, std::size_t i) const {
    return std::holds_alternative<T>(values) ? std::get<T>(values)
                                             : item(std::get<std::vector<T>>(values), i);
  }

  [[nodiscard]] std::optional<Dim> out_dim(std::size_t i) const {
    return out_dims_ ? std::optional(item(*out_dims_, i)) : std::nullopt;
  }

  [[nodiscard]] std::vector<Slide> slides(const IntPerDim& sizes, const IntPerDim& strides,
                                          const IntPerDim& dilations, const ConvPadding& padding) const {
    const auto* amounts = std::get_if<IntPerDim>(&padding);
    std::vector<Slide> slides;
    slides.reserve(in_dims_.size());
    for (std::size_t i = 0; i < in_dims_.size(); ++i) {
      const LengthPadding own =
          amounts != nullptr ? LengthPadding(item(*amounts, i)) : std::get<NamedPadding>(padding);
      slides.push_back(
          slide_along(in_dims_[i], {item(sizes, i), item(strides, i), item(dilations, i), own, out_dim(i)}));
    }
    return slides;
  }

 private:
  const Dims& in_dims_;
  const std::optional<Dims>& out_dims_;
};

IntPerDim sizes_of(const Dims& dims) {
  return std::vector<std::int64_t>(std::from_range, dims | std::views::transform(&Dim::max_size));
}

/// The filter as [out channels, its input channels, taps...].
at::Tensor filter_of(const Tensor& source, const ConvOperands& operands, std::int64_t groups) {
  const Dim& in_dim = operands.in_dim;
  const Dim& out_dim = operands.out_dim;
  const Tensor filter = as_tensor(operands.filter, source.dtype());
  const Dims named = chained({out_dim}, operands.filter_size);
  require_axes(filter, named);
  if (groups == 1 && in_dim != out_dim) require_axes(filter, {in_dim});
  if (!std::ranges::all_of(chained(filter.dims(), {in_dim}), &Dim::is_static)) {
    fail("{} and the filter's dims {} must be static", describe(in_dim), describe(filter.dims()));
  }
  if (groups < 1 || in_dim.max_size() % groups != 0 || out_dim.max_size() % groups != 0) {
    fail("{} and {} cannot be cut into {} groups", describe(in_dim), describe(out_dim), groups);
  }
  const Dims inputs = without(filter.dims(), named);
  if (inputs.size() != 1 || inputs.front().max_size() * groups != in_dim.max_size()) {
    fail("a filter over {} does not fit {} in {} groups", describe(filter.dims()), describe(in_dim), groups);
  }
  return filter.raw_as(chained({out_dim, inputs.front()}, operands.filter_size));
}

Tensor with_bias(at::Tensor raw, const Dims& dims, const ConvOperands& operands) {
  if (operands.bias) {
    require_axes(*operands.bias, {operands.out_dim});
    const Tensor bias(as_tensor(*operands.bias, raw.scalar_type()).raw_as({operands.out_dim}),
                      {operands.out_dim});
    raw = raw.add(bias.raw_as(dims));
  }
  return {raw, dims, {.feature_dim = operands.out_dim}};
}

/// Weighs the taps of each window, as one matrix product for each group.
TensorAndDims convolve(const Tensor& source, const ConvOperands& operands, const std::vector<Slide>& slides,
                       std::int64_t groups) {
  require_axes(source, chained({operands.in_dim}, operands.in_spatial_dims));
  require_independent(source, {operands.in_dim, operands.out_dim});
  const at::Tensor filter = filter_of(source, operands, groups);
  // A stand-in, because `in_dim` may come back as one of the out dims.
  const Dim channels(operands.in_dim.max_size());
  const Tensor taps =
      read_taps({source.raw(), spliced(source.dims(), operands.in_dim, {channels})}, slides, 0);
  const Dims window{channels, taps.dims().back()};
  const Dims places = without(taps.dims(), window);

  const std::int64_t terms = count_of(window) / groups;
  const at::Tensor inputs = taps.raw_as(chained(places, window)).reshape({count_of(places), groups, terms});
  const at::Tensor weights = filter.reshape({groups, operands.out_dim.max_size() / groups, terms});
  const Dims dims = chained(places, {operands.out_dim});
  const at::Tensor raw = inputs.transpose(0, 1).bmm(weights.transpose(1, 2)).transpose(0, 1);
  return {with_bias(raw.reshape(shape_of(dims)), dims, operands), out_dims_of(slides)};
}

/// Unlike `contiguous`, also resets the strides of axes of extent 1. They could make ATen pick its
/// channels-last kernel, which gives wrong values for one channel in three dims.
at::Tensor row_major(const at::Tensor& raw) { return raw.contiguous().view(-1).view(raw.sizes()); }

/// By ATen's kernel, which is several times quicker than `convolve`. Nothing where that would not be right.
std::optional<TensorAndDims> convolve_by_kernel(const Tensor& source, const ConvOperands& operands,
                                                const std::vector<Slide>& slides, std::int64_t groups) {
  const Dims inner = chained({operands.in_dim}, operands.in_spatial_dims);
  const Dims made = chained({operands.out_dim}, out_dims_of(slides));
  // The kernel refuses empty tensors.
  if (count_of(source.dims()) == 0 || count_of(operands.filter.dims()) == 0 || count_of(made) == 0) return {};
  require_axes(source, inner);
  require_independent(source, chained(inner, made));
  const at::Tensor filter = filter_of(source, operands, groups);
  const Dims others = without(source.dims(), inner);
  at::DimVector shape = shape_of(inner);
  shape.insert(shape.begin(), count_of(others));
  const at::Tensor images = with_padding(source, chained(others, inner), 0).reshape(shape);
  // Going backwards, a window in the result's padding multiplies what it covers by 0, which makes NaN of inf.
  if (filter.requires_grad() && !is_surely_finite(images)) return {};
  if (images.requires_grad() && !is_surely_finite(filter)) return {};

  at::DimVector strides;
  at::DimVector dilations;
  at::DimVector margins;  // last axis first; one below 0 cuts
  for (const Slide& slide : slides) {
    strides.push_back(slide.stride);
    dilations.push_back(slide.dilation);
    const std::int64_t last = slide.position(slide.out_dim.max_size() - 1, slide.size - 1);
    margins.insert(margins.begin(), {slide.left, last + 1 - slide.in_dim.max_size()});
  }
  const at::DimVector none(slides.size(), 0);
  const at::Tensor raw = at::convolution(row_major(at::constant_pad_nd(images, margins)), row_major(filter),
                                         {}, strides, none, dilations, /*transposed=*/false, none, groups);
  const Dims dims = chained(others, made);
  return TensorAndDims{with_bias(raw.reshape(shape_of(dims)), dims, operands), out_dims_of(slides)};
}

struct Spread {
  std::int64_t size;
  std::int64_t stride;
  NamedPadding padding;
  std::int64_t removed;
  std::optional<std::int64_t> output_padding;
};

Dim spread_dim(const Dim& in_dim, const Spread& spread) {
  const auto& [size, stride, padding, removed, output_padding] = spread;
  if (padding == NamedPadding::full || removed < 0 || output_padding >= stride) {
    fail("{} needs valid or same padding, remove_padding of 0 or more, and output_padding below the stride",
         describe(in_dim));
  }
  const Dim whole = std::get<Dim>(calc_transposed_conv_out_length(
      in_dim, {.filter_size = size, .padding = padding, .output_padding = output_padding, .stride = stride}));
  return removed == 0 ? whole : whole - 2 * removed;
}

/// A transposed convolution seen from its outputs: tap `t` of output `j` reads the input `i` for which
/// `i * stride + t - left` is `j`, if there is one.
Slide spread_along(const Dim& in_dim, const Spread& spread, const std::optional<Dim>& given) {
  const Dim out_dim = made_or_given(spread_dim(in_dim, spread), given);
  const std::int64_t left =
      spread.removed + (spread.padding == NamedPadding::same ? (spread.size - 1) / 2 : 0);
  return {.in_dim = in_dim,
          .out_dim = out_dim,
          .size = spread.size,
          .dilation = -1,
          .left = -left,
          .gaps = spread.stride - 1};
}

at::Tensor mean_of_taps(const Tensor& source, const Tensor& taps, const std::vector<Slide>& slides) {
  const Tensor ones(at::ones({}, on_device(source.dtype())).expand(shape_of(source.dims())), source.dims());
  const at::Tensor counts = read_taps(ones, slides, 0).raw().sum(-1);
  return taps.raw().sum(-1).div(counts.clamp_min(1));
}

}  // namespace

TensorAndDims conv(const Tensor& source, const ConvOperands& operands, const ConvOptions& options) {
  const SpatialDims spatial(source, operands.in_spatial_dims, operands.out_spatial_dims);
  const std::vector<Slide> slides =
      spatial.slides(sizes_of(operands.filter_size), options.strides, options.dilation_rate, options.padding);
  if (auto result = convolve_by_kernel(source, operands, slides, options.groups)) return *std::move(result);
  return convolve(source, operands, slides, options.groups);
}

TensorAndDims transposed_conv(const Tensor& source, const ConvOperands& operands,
                              const TransposedConvOptions& options) {
  const SpatialDims spatial(source, operands.in_spatial_dims, operands.out_spatial_dims);
  const IntPerDim sizes = sizes_of(operands.filter_size);
  std::vector<Slide> slides;
  slides.reserve(operands.in_spatial_dims.size());
  for (std::size_t i = 0; i < operands.in_spatial_dims.size(); ++i) {
    const Spread spread{.size = spatial.item(sizes, i),
                        .stride = spatial.item(options.strides.value_or(sizes), i),
                        .padding = options.padding,
                        .removed = spatial.item(options.remove_padding, i),
                        .output_padding = spatial.item(options.output_padding, i)};
    slides.push_back(spread_along(operands.in_spatial_dims[i], spread, spatial.out_dim(i)));
  }
  return convolve(source, operands, slides, 1);
}

TensorAndDims pool(const Tensor& source, const PoolOptions& options) {
  const SpatialDims spatial(source, options.in_spatial_dims, options.out_spatial_dims);
  if (options.nd && *options.nd != std::ssize(options.in_spatial_dims)) {
    fail("{} are not {} spatial dims", describe(options.in_spatial_dims), *options.nd);
  }
  const std::vector<Slide> slides = spatial.slides(
      options.pool_size, options.strides.value_or(options.pool_size), options.dilation_rate, options.padding);
  const bool is_max = options.mode == PoolMode::max;
  const Tensor taps = read_taps(source, slides, is_max ? -std::numeric_limits<double>::infinity() : 0.0);
  const at::Tensor raw = is_max ? taps.raw().amax(-1) : mean_of_taps(source, taps, slides);
  return {computed_from(source, raw, without(taps.dims(), {taps.dims().back()})), out_dims_of(slides)};
}

}  // namespace dimtag
