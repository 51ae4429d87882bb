// A step's arguments as C++ source.
#pragma once

#include <string>
#include <string_view>

#include "export/claims.hpp"

namespace dimfuzz::cpp {

std::string spelt(const Term& term);
std::string dtype_constant(std::string_view name);
/// An ATen tensor.
std::string spelt(const Array& array, std::string_view dtype);

/// Puts the step's arguments into a pattern:
///   $name         the argument, or `{}` for None
///   [a b=c]       `{.a = $a, .b = $c}`, without the fields that are not given
///   name:How      spelt in one of the ways of `cpp_terms.cpp`, or else as a value of the enum `How`
/// A `{}` at the end of a call is left out.
std::string filled(std::string_view pattern, const Step& step);

}  // namespace dimfuzz::cpp
