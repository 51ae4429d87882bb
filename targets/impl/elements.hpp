// Reads ATen tensors as the harness wants them.
#pragma once

#include <ATen/core/Tensor.h>

#include "lang/dtype.hpp"
#include "targets/target.hpp"

namespace dimfuzz::impl {

at::ScalarType scalar_type_of(DType dtype);
/// Throws, with the type's name, if cases have no such dtype.
DType dtype_of(at::ScalarType type);

using Elements = decltype(RawTensor::data);

/// Row-major.
Elements elements_of(const at::Tensor& raw);
/// Compares bits, so that NaN equals itself.
bool has_elements(const at::Tensor& raw, const Elements& elements);

}  // namespace dimfuzz::impl
