// Between tensors and the nested lists of `tensor` and `expect`.
#pragma once

#include "lang/case.hpp"
#include "reference/tensor.hpp"

namespace dimfuzz::reference {

/// A list is not as long as its dim.
struct WrongLength : Invalid {
  using Invalid::Invalid;
};

/// Nests in the order of `type.dims`; `_` is unspecified. Throws Invalid.
Tensor from_values(const Type& type, const Term& values);

/// Lists that nest in this order, in which each dim comes after those that it depends on.
Term nest(const Dims& order, const std::function<Term(const Point&)>& element);

/// The item of nested lists at the point, or null if they are too short.
const Term* item_at(const Term& values, const Dims& order, const Point& at);

/// The dims' names as a list.
Term names_of(const Dims& dims);

}  // namespace dimfuzz::reference
