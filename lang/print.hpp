#pragma once

#include <string>

#include "lang/case.hpp"
#include "lang/schema.hpp"

namespace dimfuzz {

std::string print(const Term& term);
std::string print(const Step& step);
/// `format(1)`, then one line a step. Parsing the text gives the same case.
std::string print(const Case& program);
/// In Python's notation.
std::string print(const OpSchema& schema);
/// The forms that the parameter takes, for people: "a dim or an int".
std::string describe_forms(const Parameter& parameter);

}  // namespace dimfuzz
