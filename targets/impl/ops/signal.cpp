#include "dimtag/signal.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

// dimtag always masks, which is also right for `use_mask=False`.
void bind_signal(Bindings& ops) {
  ops["stft"] = [](Args c) {
    const auto [real, imag, frames, bins] =
        stft(c.tensor("x"), {.in_spatial_dim = c.dim("in_spatial_dim"),
                             .frame_step = c.get<std::int64_t>("frame_step"),
                             .frame_length = c.get<std::int64_t>("frame_length"),
                             .fft_length = c.maybe<std::int64_t>("fft_length"),
                             .window_use_frame_length = c.flag("window_use_frame_length"),
                             .align_window_left = c.flag("align_window_left"),
                             .window_enforce_even = c.flag("window_enforce_even"),
                             .out_spatial_dim = c.maybe<Dim>("out_spatial_dim"),
                             .out_dim = c.out_dim()});
    return std::vector<Value>{real, imag, frames, bins};
  };
}

}  // namespace dimfuzz::impl
