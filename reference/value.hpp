// What a name can stand for.
#pragma once

#include <any>
#include <string>
#include <unordered_map>
#include <variant>

#include "lang/schema.hpp"
#include "reference/tensor.hpp"

namespace dimfuzz::reference {

/// A value that a target does not show. So tensors in it are the reference's own, and keep their bounds.
struct Handle {
  Kind kind = Kind::none;
  std::any content;
  /// For a module: its `parameters` argument with nothing left out, which is what a target is sent.
  std::function<Term()> parameters;
  Provenance provenance;
};

using Value = std::variant<Tensor, Dim, Handle>;
using Results = std::vector<Value>;
using Scope = std::unordered_map<std::string, Value>;

/// A tensor itself, the sizes of a dim, or null.
inline const Tensor* elements_of(const Value& value) {
  const auto* dim = std::get_if<Dim>(&value);
  return dim != nullptr ? &dim->sizes() : std::get_if<Tensor>(&value);
}

}  // namespace dimfuzz::reference
