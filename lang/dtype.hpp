// The one table of dtypes. Code elsewhere asks it, or switches over DType without a default, so the compiler
// names each place that a new dtype needs.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

namespace dimfuzz {

/// The order means nothing; `promoted` says which dtype two give together.
enum class DType { boolean, int32, int64, float32, float64, float16, bfloat16 };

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

/// For a float of 16 bits, of which `fraction_bits` follow the point.
constexpr DTypeFacts half_facts(DType dtype, std::string_view name, int fraction_bits,
                                double ordinary_tolerance) {
  const double epsilon = 1.0 / (1 << fraction_bits);
  const int greatest_exponent = (1 << (14 - fraction_bits)) - 1;
  double power = 1;
  for (int i = 0; i < greatest_exponent; ++i) power *= 2;
  const double smallest = 2 / power;
  return {dtype,
          name,
          DTypes::floating,
          0,
          epsilon,
          smallest,
          smallest * epsilon,
          (2 - epsilon) * power,
          ordinary_tolerance};
}

/// In the order of DType.
inline constexpr std::array dtype_table{
    DTypeFacts{DType::boolean, "bool", DTypes::boolean},
    DTypeFacts{DType::int32, "int32", DTypes::integer, std::numeric_limits<std::int32_t>::max()},
    DTypeFacts{DType::int64, "int64", DTypes::integer, std::numeric_limits<std::int64_t>::max()},
    float_facts<float>(DType::float32, "float32", 1e-5),
    float_facts<double>(DType::float64, "float64", 1e-7),
    half_facts(DType::float16, "float16", 10, 5e-3),
    half_facts(DType::bfloat16, "bfloat16", 7, 4e-2),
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

constexpr bool is_half(DType dtype) { return dtype == DType::float16 || dtype == DType::bfloat16; }

/// The dtype that a kernel computes in: float32 for a half dtype, and else the dtype itself.
constexpr DType widened(DType dtype) { return is_half(dtype) ? DType::float32 : dtype; }

/// The dtype in which a binary op takes operands of these two.
constexpr DType promoted(DType a, DType b) {
  if (is_float(a) != is_float(b)) return is_float(a) ? a : b;
  if (!is_float(a)) return facts_of(a).greatest > facts_of(b).greatest ? a : b;
  if (a != b && is_half(a) && is_half(b)) return DType::float32;
  return facts_of(a).epsilon < facts_of(b).epsilon ? a : b;
}

/// The nearest value of a half dtype. A tie goes to the even one.
inline double nearest_half(DType dtype, double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  const DTypeFacts& facts = facts_of(dtype);
  const double gap = std::max(std::ldexp(facts.epsilon, std::ilogb(value)), facts.tiniest);
  const double nearest = std::nearbyint(value / gap) * gap;
  return std::abs(nearest) > facts.largest ? value * std::numeric_limits<double>::infinity() : nearest;
}

/// The nearest value that a float dtype holds, for a half dtype by way of float32 as in PyTorch. For other
/// dtypes, the value as a double.
template <class Value>
constexpr double rounded_to(DType dtype, Value value) {
  switch (dtype) {
    case DType::float32:
      return static_cast<float>(value);
    case DType::float16:
    case DType::bfloat16:
      return nearest_half(dtype, static_cast<float>(value));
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
