#include <numbers>

#include "reference/functions.hpp"
#include "reference/ops/operands.hpp"
#include "reference/ops/sliding.hpp"
#include "reference/running_sum.hpp"

namespace dimfuzz::reference {
namespace {

/// The angle of `steps` steps around a circle that has `period` of them.
Number angle(DType dtype, std::int64_t steps, std::int64_t period) {
  const double turns = static_cast<double>(steps % period) / static_cast<double>(period);
  return Number::of_real(dtype, 2 * std::numbers::pi * turns);
}

/// The weight of each of a frame's samples.
Tensor hann_window(const Call& call, const Dim& samples, DType dtype) {
  const std::int64_t length = call.integer("frame_length");
  const std::int64_t size = call.flag("window_enforce_even") ? length - length % 2 : length;
  const std::int64_t offset = call.flag("align_window_left") ? 0 : (samples.largest() - size) / 2;
  const auto number = [&](std::int64_t value) { return Number::of_int(dtype, value); };
  return tabulate({{samples}, dtype}, [&](const Point& at) {
    const std::int64_t index = at[samples] - offset;
    if (size == 0) return Number::unspecified(dtype);
    if (index < 0 || index >= size) return number(0);
    return size == 1 ? number(1) : (number(1) - cos(angle(dtype, index, size))) / number(2);
  });
}

Results stft(const Call& call) {
  // PyTorch has no complex dtype for bfloat16, and no FFT of half floats on a CPU.
  const Tensor x = converted(call.tensor("x"), widened(call.tensor("x").dtype()));
  const Dim& time = call.dim("in_spatial_dim");
  const DType dtype = x.dtype();
  const std::int64_t frame_length = bounded(call["frame_length"], 1);
  const std::int64_t period =
      call.has("fft_length") ? bounded(call["fft_length"], frame_length) : frame_length;
  const Filter frame{.size = call.flag("window_use_frame_length") ? frame_length : period,
                     .stride = bounded(call["frame_step"], 1)};
  const Dim samples(period);
  const Windows frames(call, x, {slide_of(frame, time, samples)}, "out_spatial_dim");
  const Dim bins = call.out_dim(Dim(period / 2 + 1));
  Type type = frames.type({}, {bins});
  type.feature_dim.reset();
  const Dims rows = x.dims() - Dims{time};
  const Tensor window = hann_window(call, samples, dtype);

  const auto correlate_with = [&](Number (*wave)(const Number& angle)) {
    const Tensor waves = tabulate({{samples}, dtype},
                                  [&](const Point& at) { return wave(-angle(dtype, at[samples], period)); });
    return tabulate(type, [&](const Point& at) {
      RunningSum sum(dtype, period);
      frames.for_each_tap(at, at.only(rows), [&](const Point& tap, const std::optional<Number>& sample) {
        if (!sample) return;
        const Number phase = waves[tap.with(samples, at[bins] * tap[samples] % period)];
        if (sample->is_finite()) return sum.add_product(*sample * window[tap], phase);
        sum += Number::unspecified(dtype).kinked_by(*sample);
      });
      return sum.total();
    });
  };
  return {correlate_with(cos), correlate_with(sin), frames.outs().front(), bins};
}

}  // namespace

void define_signal(Meanings& ops) { ops["stft"] = stft; }

}  // namespace dimfuzz::reference
