// What a name can stand for.
#pragma once

#include <any>
#include <string>
#include <unordered_map>
#include <variant>

#include "lang/schema.hpp"
#include "reference/tensor.hpp"

namespace dimfuzz::reference {

/// A module, a state or a dim map. A target does not show what is in one, so its tensors are the reference's
/// own and keep their error bounds.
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

/// Null if the name is not bound. It goes by the bucket, since libstdc++'s `find` compares a key with each
/// item of a map that has up to 20.
inline const Value* find_value(const Scope& scope, const std::string& name) {
  if (scope.empty()) return nullptr;
  const std::size_t bucket = scope.bucket(name);
  for (auto item = scope.begin(bucket); item != scope.end(bucket); ++item) {
    if (item->first == name) return &item->second;
  }
  return nullptr;
}

/// A tensor itself, the sizes of a dim, or null.
inline const Tensor* elements_of(const Value& value) {
  const auto* dim = std::get_if<Dim>(&value);
  return dim != nullptr ? &dim->sizes() : std::get_if<Tensor>(&value);
}

}  // namespace dimfuzz::reference
