#include "dimtag/device.hpp"

namespace dimtag {
namespace {

c10::Device& default_device() {
  static c10::Device device = c10::kCPU;
  return device;
}

}  // namespace

void set_default_device(c10::Device device) { default_device() = device; }

c10::TensorOptions on_device(c10::ScalarType dtype) { return c10::dtype(dtype).device(default_device()); }

}  // namespace dimtag
