// Lets one op be defined by others. Bounds and tangents carry through, since nothing is rounded between them.
#pragma once

#include "reference/value.hpp"

namespace dimfuzz::reference {

/// An argument: a constant, a value, or a list of arguments.
struct Given {
  template <class Constant>
    requires std::is_constructible_v<decltype(Term::value), Constant>
  Given(Constant constant) : content(Term{std::move(constant)}) {}
  Given(Term term) : content(std::move(term)) {}
  Given(Value value) : content(std::move(value)) {}
  Given(const Tensor& tensor) : Given(Value(tensor)) {}
  Given(const Dim& dim) : Given(Value(dim)) {}
  Given(const Dims& dims) : content(std::vector<Given>(dims.begin(), dims.end())) {}
  Given(std::vector<Given> items) : content(std::move(items)) {}

  std::variant<Term, Value, std::vector<Given>> content;
};

using Arguments = std::vector<std::pair<std::string_view, Given>>;

/// As in `invoke("reduce_sum", {{"source", x}, {"axis", time}})`. Throws Invalid.
Results invoke(std::string_view op, const Arguments& arguments);

/// The first result.
inline Tensor tensor_of(std::string_view op, const Arguments& arguments) {
  return std::get<Tensor>(reference::invoke(op, arguments).front());
}

}  // namespace dimfuzz::reference
