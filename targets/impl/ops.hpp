#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "targets/impl/call.hpp"

namespace dimfuzz::impl {

/// Whatever a function of the library returns, flattened.
struct Results {
  Results(dimtag::Tensor tensor) : values{std::move(tensor)} {}
  Results(dimtag::Dim dim) : values{std::move(dim)} {}
  Results(dimtag::TensorAndDim result) : values{std::move(result.tensor), std::move(result.dim)} {}
  Results(dimtag::Padded result) : values{std::move(result.tensor)} { values.append_range(result.dims); }

  std::vector<Value> values;
};

using Binding = std::function<Results(const Call&)>;

/// Every op, and the statements `dim` and `tensor`, by name.
const std::map<std::string_view, Binding>& bindings();

}  // namespace dimfuzz::impl
