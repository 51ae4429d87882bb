// A step's arguments as C++ source.
#pragma once

#include <string>
#include <string_view>

#include "export/claims.hpp"

namespace dimfuzz::cpp {

/// A name, a number, a string, or a braced list of those.
std::string spelt(const Term& term);
/// As a value of a type that an entry of targets/impl/ops/ reads, such as "dt::Dims".
std::string spelt_as(std::string_view type, const Term& term);
std::string dtype_constant(std::string_view name);
/// An ATen tensor.
std::string spelt(const Array& array, std::string_view dtype);

}  // namespace dimfuzz::cpp
