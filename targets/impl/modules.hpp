// What the entries of classes and of their methods need.
#pragma once

#include <string_view>
#include <typeinfo>

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

std::vector<dt::NamedParameter> parameters_of(const Call& call);

template <class Class>
Handle with_parameters(Class made, const Call& call) {
  made.set_parameters(parameters_of(call));
  return {std::move(made)};
}

/// Makes `binding` run `method` when the step's module is of this class. `text` is the source of `method`.
void add_method(Binding& binding, const std::type_info& type, std::string_view text,
                Results (*method)(const Call&));

}  // namespace dimfuzz::impl
