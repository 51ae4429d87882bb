// Spectra of sequences.
#pragma once

#include <cstdint>
#include <optional>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct StftOptions {
  Dim in_spatial_dim;
  std::int64_t frame_step;
  std::int64_t frame_length;
  /// At least `frame_length`, which is the default.
  std::optional<std::int64_t> fft_length;
  /// Turning this off makes only frames whose `fft_length` samples all exist.
  bool window_use_frame_length = true;
  /// Turning this off centres the window among the `fft_length` samples.
  bool align_window_left = true;
  /// Shortens an odd window by 1.
  bool window_enforce_even = true;
  std::optional<Dim> out_spatial_dim;
  std::optional<Dim> out_dim;
};

/// A Tensor holds no complex numbers, so the parts come apart. Their `feature_dim` is `bins`.
struct Spectrum {
  Tensor real;
  Tensor imag;
  Dim frames;
  Dim bins;
};

/// The short-time Fourier transform under a periodic Hann window.
Spectrum stft(const Tensor& x, const StftOptions& options);

}  // namespace dimtag
