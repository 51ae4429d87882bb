#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_signal(Family family) {
  // A case has no complex dtype, so the real and the imaginary part are two results.
  family.op("stft", {operand("x", DTypes::floating)},
            {{"in_spatial_dim", {axis}},
             {"frame_step", {positive}},
             {"frame_length", {positive}},
             optional("fft_length", {positive}),
             toggle("window_use_frame_length", true),
             toggle("align_window_left", true),
             toggle("window_enforce_even", true),
             result_dims("out_spatial_dim", {dim}),
             out_dim(),
             masking()},
            {Kind::tensor, Kind::tensor, Kind::dim, Kind::dim});
}

}  // namespace dimfuzz::ops
