#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "reference/ops/sliding.hpp"
#include "reference/running_sum.hpp"

namespace dimfuzz::reference {
namespace {

/// The filter's dim of input channels.
Dim channels_of_filter(const Call& call, std::int64_t groups) {
  const Dim& in = call.dim("in_dim");
  const Dim& out = call.dim("out_dim");
  require(in.is_static() && out.is_static(), "dims {} and {} must be static", in, out);
  require(in.largest() % groups == 0 && out.largest() % groups == 0, "'groups' must divide {} and {}", in,
          out);
  const Dims others = call.tensor("filter").type().without(call.dims("filter_size")).without({out}).dims;
  require<MissingDim>(groups > 1 || in == out || contains(others, in), "the filter lacks dim {}", in);
  require(others.size() == 1 && others.front().is_static(),
          "the filter must have one static dim of input channels, not {}", others);
  require_same_sizes(others.front(), Dim(in.largest() / groups));
  return others.front();
}

std::optional<Tensor> bias_of(const Call& call, DType dtype) {
  if (!call.has("bias")) return std::nullopt;
  const Tensor& bias = call.tensor("bias");
  require(bias.dtype() == dtype && bias.dims() == Dims{call.dim("out_dim")},
          "'bias' must be {} over {} alone", name_of(dtype), call.dim("out_dim"));
  return bias;
}

/// Each output is its bias plus the weighted elements under its window, in the channels of its group.
Results convolve(const Call& call, const std::vector<Slide>& slides, std::int64_t groups,
                 Accumulation accumulation) {
  const Tensor& x = call.tensor("source");
  const Tensor& filter = call.tensor("filter");
  const Dim& in = call.dim("in_dim");
  const Dim& out = call.dim("out_dim");
  const Windows windows(call, x, slides, "out_spatial_dims");
  Type type = windows.type({in}, {out});
  type.feature_dim.reset();
  require(filter.dtype() == x.dtype(), "operands are {} and {}", name_of(x.dtype()), name_of(filter.dtype()));
  const Dim channels = channels_of_filter(call, groups);
  const std::optional<Tensor> bias = bias_of(call, x.dtype());
  const Dims rows = type.dims - windows.outs() - Dims{out};
  const std::int64_t terms = volume(filter.dims() - Dims{out});

  Results results{tabulate(type, [&](const Point& at) {
    RunningSum sum(x.dtype(), terms, accumulation);
    std::vector<Number> weights_outside;
    // The bias may be added to a total that is rounded already.
    if (bias) sum += rounded_again((*bias)[at]);
    const std::int64_t group = at[out] / (out.largest() / groups);
    for (std::int64_t channel = 0; channel < channels.largest(); ++channel) {
      const Point row = at.only(rows).with(in, group * channels.largest() + channel);
      windows.for_each_tap(at, row, [&](const Point& tap, const std::optional<Number>& element) {
        const Number weight = filter[tap.with(out, at[out]).with(channels, channel)];
        if (element) sum.add_product(*element, weight);
        if (!element) weights_outside.push_back(weight);
      });
    }
    // A library may multiply each by a zero of its padding, forwards and backwards, or skip it.
    if (!std::ranges::all_of(weights_outside, &Number::is_finite)) sum += Number::unspecified(x.dtype());
    Number total = sum.total();
    for (const Number& weight : weights_outside)
      total = total.with_slope(weight, Number::of_int(x.dtype(), 0));
    return total;
  })};
  results.append_range(windows.outs());
  return results;
}

/// The filter's dim for each of the spatial dims.
Dims taps_of(const Call& call, std::size_t count) {
  Dims taps = call.dims("filter_size");
  require(taps.size() == count, "'filter_size' needs one dim for each spatial dim");
  for (const Dim& dim : taps)
    require(dim.is_static() && dim.largest() > 0, "dim {} must be static and above 0", dim);
  return taps;
}

std::int64_t positive_or(const Term& term, std::int64_t if_none) {
  return term.is<None>() ? if_none : bounded(term, 1);
}

Results conv(const Call& call) {
  const Dims ins = call.dims("in_spatial_dims");
  const auto each = [&](std::string_view parameter) { return for_each_dim(call, parameter, ins.size()); };
  std::vector<Slide> slides;
  for (const auto& [in, taps, stride, dilation, padding] : std::views::zip(
           ins, taps_of(call, ins.size()), each("strides"), each("dilation_rate"), each("padding"))) {
    slides.push_back(
        slide_of({taps.largest(), positive_or(stride, 1), positive_or(dilation, 1), padding}, in, taps));
  }
  return convolve(call, slides, positive_or(call["groups"], 1), Accumulation::wide);
}

/// Input `i` reaches output `i * stride + tap - cut`, so each tap of an output has at most one input.
Slide transposed_slide(const Filter& filter, const Dim& in, const Dim& taps, const Term& output_padding,
                       std::int64_t removed) {
  require(output_padding.is<None>() || bounded(output_padding, 0) < filter.stride,
          "'output_padding' must be below the stride");
  const auto out_length = [&](std::int64_t length, const Point&) {
    return filter.transposed_length(length, output_padding) - 2 * removed;
  };
  const bool keeps_dim = filter.keeps_length() && output_padding.is<None>() && removed == 0;
  return {in, keeps_dim ? in : resized(in, out_length), taps,
          [stride = filter.stride, cut = filter.left() + removed](std::int64_t place, std::int64_t tap) {
            const std::int64_t start = place + cut - tap;
            return start % stride == 0 ? start / stride : -1;
          }};
}

Results transposed_conv(const Call& call) {
  const Dims ins = call.dims("in_spatial_dims");
  const auto each = [&](std::string_view parameter) { return for_each_dim(call, parameter, ins.size()); };
  std::vector<Slide> slides;
  for (const auto& [in, taps, stride, output_padding, removed] : std::views::zip(
           ins, taps_of(call, ins.size()), each("strides"), each("output_padding"), each("remove_padding"))) {
    const Filter filter{taps.largest(), positive_or(stride, taps.largest()), 1, call["padding"]};
    slides.push_back(transposed_slide(filter, in, taps, output_padding, bounded(removed, 0)));
  }
  // A kernel adds each input's share into the result, where it is rounded.
  return convolve(call, slides, 1, Accumulation::stepwise);
}

}  // namespace

void define_conv(Meanings& ops) {
  ops["conv"] = conv;
  ops["transposed_conv"] = transposed_conv;
  define_pools(ops);
  define_conv_lengths(ops);
}

}  // namespace dimfuzz::reference
