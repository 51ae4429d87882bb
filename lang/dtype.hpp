// The one table of dtypes. Code elsewhere asks it, or switches over DType without a default, so the compiler
// names each place that a new dtype needs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

namespace dimfuzz {

/// Ordered so that the later of two dtypes can hold the values of the earlier.
enum class DType { boolean, int32, int64, float32, float64 };

/// The dtypes that a parameter takes.
enum class DTypes { any, boolean, integer, floating, numeric };

struct DTypeFacts {
  DType dtype;
  std::string_view name;
  /// `boolean`, `integer` or `floating`.
  DTypes category;
  /// Of an int. The least is one below its negative.
  std::int64_t greatest = 0;
  /// Of a float: the gap above 1, the smallest normal and subnormal numbers, and the largest finite one.
  double epsilon = 0;
  double smallest = 0;
  double tiniest = 0;
  double largest = 0;
  /// What a hand-written test of one op allows for rounding.
  double ordinary_tolerance = 0;
};

template <class Float>
constexpr DTypeFacts float_facts(DType dtype, std::string_view name, double ordinary_tolerance) {
  using Limits = std::numeric_limits<Float>;
  return {dtype,
          name,
          DTypes::floating,
          0,
          Limits::epsilon(),
          Limits::min(),
          Limits::denorm_min(),
          Limits::max(),
          ordinary_tolerance};
}

/// In the order of DType.
inline constexpr std::array dtype_table{
    DTypeFacts{DType::boolean, "bool", DTypes::boolean},
    DTypeFacts{DType::int32, "int32", DTypes::integer, std::numeric_limits<std::int32_t>::max()},
    DTypeFacts{DType::int64, "int64", DTypes::integer, std::numeric_limits<std::int64_t>::max()},
    float_facts<float>(DType::float32, "float32", 1e-5),
    float_facts<double>(DType::float64, "float64", 1e-7),
};

constexpr const DTypeFacts& facts_of(DType dtype) { return dtype_table[std::to_underlying(dtype)]; }

inline constexpr auto all_dtypes = [] {
  std::array<DType, dtype_table.size()> dtypes{};
  std::ranges::transform(dtype_table, dtypes.begin(), &DTypeFacts::dtype);
  return dtypes;
}();
static_assert(std::ranges::all_of(all_dtypes, [](DType dtype) { return facts_of(dtype).dtype == dtype; }));

constexpr std::string_view name_of(DType dtype) { return facts_of(dtype).name; }

constexpr std::optional<DType> dtype_named(std::string_view name) {
  const auto* found = std::ranges::find(dtype_table, name, &DTypeFacts::name);
  return found == dtype_table.end() ? std::nullopt : std::optional(found->dtype);
}

constexpr bool is_float(DType dtype) { return facts_of(dtype).category == DTypes::floating; }
constexpr bool is_int(DType dtype) { return facts_of(dtype).category == DTypes::integer; }

/// The nearest value that a float dtype holds. For other dtypes, the value as a double.
template <class Value>
constexpr double rounded_to(DType dtype, Value value) {
  switch (dtype) {
    case DType::float32:
      return static_cast<float>(value);
    case DType::boolean:
    case DType::int32:
    case DType::int64:
    case DType::float64:
      return static_cast<double>(value);
  }
  std::unreachable();
}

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
