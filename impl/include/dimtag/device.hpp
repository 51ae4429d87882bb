// Where the library makes the tensors that no operand gives it, such as positions and parameters.
#pragma once

#include <c10/core/TensorOptions.h>

namespace dimtag {

/// The CPU at first. All operands and sizes must be on it. Set it before any dim is made.
void set_default_device(c10::Device device);
/// For a new tensor of this dtype on the default device.
c10::TensorOptions on_device(c10::ScalarType dtype);

}  // namespace dimtag
