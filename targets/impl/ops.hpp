// One entry for each op: its arguments go to the function of the same name.
#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "lang/families.hpp"
#include "targets/impl/call.hpp"
#include "targets/target.hpp"

namespace dimfuzz::impl {

/// Whatever a function of the library returns, flattened.
struct Results {
  Results(dimtag::Tensor tensor) : values{std::move(tensor)} {}
  Results(dimtag::Dim dim) : values{std::move(dim)} {}
  Results(dimtag::TensorAndDim result) : values{std::move(result.tensor), std::move(result.dim)} {}
  Results(dimtag::TensorAndDims result) : values{std::move(result.tensor)} {
    values.append_range(result.dims);
  }
  Results(std::vector<Value> values) : values(std::move(values)) {}

  std::vector<Value> values;
};

using Args = const Call&;
using Binding = std::function<Results(Args)>;
using Bindings = std::map<std::string_view, Binding>;

/// Every op, and the statements `dim` and `tensor`, by name.
const Bindings& bindings();

/// Like `make_impl_target`, with other bindings.
std::unique_ptr<Target> make_target(Bindings ops);

#define DIMFUZZ_DECLARE(name) void bind_##name(Bindings& ops);
DIMFUZZ_FAMILIES(DIMFUZZ_DECLARE)
#undef DIMFUZZ_DECLARE

}  // namespace dimfuzz::impl
