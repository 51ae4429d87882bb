// How LibTorch stores and spells each dtype. This header is free of LibTorch.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "lang/dtype.hpp"

namespace c10 {
struct BFloat16;
struct Half;
}  // namespace c10

namespace dimfuzz::impl {

/// ATen derives its ScalarType from `Element`.
template <class Element>
struct AtenType {
  std::string_view spelling;
};

template <class Visitor>
constexpr auto visit_aten_type(DType dtype, Visitor visit) {
  switch (dtype) {
    case DType::boolean:
      return visit(AtenType<bool>{"at::kBool"});
    case DType::int32:
      return visit(AtenType<std::int32_t>{"at::kInt"});
    case DType::int64:
      return visit(AtenType<std::int64_t>{"at::kLong"});
    case DType::float32:
      return visit(AtenType<float>{"at::kFloat"});
    case DType::float64:
      return visit(AtenType<double>{"at::kDouble"});
    case DType::float16:
      return visit(AtenType<c10::Half>{"at::kHalf"});
    case DType::bfloat16:
      return visit(AtenType<c10::BFloat16>{"at::kBFloat16"});
  }
  std::unreachable();
}

}  // namespace dimfuzz::impl
