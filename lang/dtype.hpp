#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

namespace dimfuzz {

/// Ordered so that the later of two dtypes can hold the values of the earlier.
enum class DType { boolean, int32, int64, float32, float64 };

inline constexpr std::array all_dtypes{DType::boolean, DType::int32, DType::int64, DType::float32,
                                       DType::float64};

constexpr std::string_view name_of(DType dtype) {
  return std::array{"bool", "int32", "int64", "float32", "float64"}[std::to_underlying(dtype)];
}

constexpr std::optional<DType> dtype_named(std::string_view name) {
  const auto* found = std::ranges::find(all_dtypes, name, name_of);
  return found == all_dtypes.end() ? std::nullopt : std::optional(*found);
}

constexpr bool is_float(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }
constexpr bool is_int(DType dtype) { return dtype == DType::int32 || dtype == DType::int64; }

/// The dtypes that a parameter takes.
enum class DTypes { any, boolean, integer, floating, numeric };

constexpr bool contains(DTypes dtypes, DType dtype) {
  switch (dtypes) {
    case DTypes::any:
      return true;
    case DTypes::boolean:
      return dtype == DType::boolean;
    case DTypes::integer:
      return is_int(dtype);
    case DTypes::floating:
      return is_float(dtype);
    case DTypes::numeric:
      return dtype != DType::boolean;
  }
  std::unreachable();
}

}  // namespace dimfuzz
