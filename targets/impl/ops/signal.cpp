// dimtag always masks, which is also right for `use_mask=False`.
#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_signal(Entries& entries) {
  BIND("stft", dt::stft(arg.tensor("x"), {.in_spatial_dim = arg.dim("in_spatial_dim"),
                                          .frame_step = arg.get<Int>("frame_step"),
                                          .frame_length = arg.get<Int>("frame_length"),
                                          .fft_length = arg.maybe<Int>("fft_length"),
                                          .window_use_frame_length = arg.flag("window_use_frame_length"),
                                          .align_window_left = arg.flag("align_window_left"),
                                          .window_enforce_even = arg.flag("window_enforce_even"),
                                          .out_spatial_dim = arg.maybe<dt::Dim>("out_spatial_dim"),
                                          .out_dim = arg.maybe<dt::Dim>("out_dim")}));
}

}  // namespace dimfuzz::impl
