#include "dimtag/signal.hpp"

#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/fft_rfft.h>
#include <ATen/ops/hann_window.h>
#include <ATen/ops/view_as_real.h>

#include "fail.hpp"
#include "half.hpp"
#include "layout.hpp"
#include "operands.hpp"
#include "taps.hpp"

namespace dimtag {
namespace {

/// The weight of each of a frame's samples, in float64.
at::Tensor hann_weights(std::int64_t samples, const StftOptions& options) {
  const std::int64_t size =
      options.frame_length - (options.window_enforce_even ? options.frame_length % 2 : 0);
  const std::int64_t offset = options.align_window_left ? 0 : (samples - size) / 2;
  return at::constant_pad_nd(at::hann_window(size, /*periodic=*/true, on_device(at::kDouble)),
                             {offset, samples - size - offset});
}

/// Along the last axis, with one more for the real and the imaginary part.
at::Tensor real_fft(const at::Tensor& frames) {
  if (frames.numel() > 0) return at::view_as_real(at::fft_rfft(frames));
  // FFT libraries refuse an empty batch.
  at::DimVector shape(frames.sizes());
  shape.back() = (shape.back() / 2) + 1;
  shape.push_back(2);
  return frames.reshape(shape);
}

}  // namespace

Spectrum stft(const Tensor& x, const StftOptions& options) {
  require_dtype(x, Takes::floats, "a signal");
  const Dim& time = options.in_spatial_dim;
  const std::int64_t samples = options.fft_length.value_or(options.frame_length);
  if (options.frame_length < 1 || samples < options.frame_length) {
    fail("frames of {} need a length from 1 to {}, not {}", describe(time), samples, options.frame_length);
  }
  const Dim bins =
      made_or_given(Dim((samples / 2) + 1, {.name = "bins", .kind = DimKind::feature}), options.out_dim);
  const Dim frames =
      slide_along(time, {.size = options.window_use_frame_length ? options.frame_length : samples,
                         .stride = options.frame_step,
                         .out_dim = options.out_spatial_dim})
          .out_dim;

  const Tensor taps =
      read_taps(x, {{.in_dim = time, .out_dim = frames, .size = samples, .stride = options.frame_step}}, 0);
  const at::Tensor parts =
      real_fft(widened(taps.raw()).mul(hann_weights(samples, options).to(widened(x.dtype()))));
  const Dims dims = spliced(taps.dims(), taps.dims().back(), {bins});
  const auto part = [&](std::int64_t i) { return Tensor(parts.select(-1, i), dims, {.feature_dim = bins}); };
  return {part(0), part(1), frames, bins};
}

}  // namespace dimtag
