// One entry for each op: its arguments go to the function of the same name.
#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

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

void bind_dims(Bindings& ops);
void bind_elementwise(Bindings& ops);
void bind_activation(Bindings& ops);
void bind_fill(Bindings& ops);
void bind_reduce(Bindings& ops);
void bind_statistics(Bindings& ops);
void bind_order(Bindings& ops);
void bind_shape(Bindings& ops);
void bind_sequence(Bindings& ops);
void bind_index(Bindings& ops);
void bind_mask(Bindings& ops);
void bind_packing(Bindings& ops);
void bind_encoding(Bindings& ops);
void bind_conv(Bindings& ops);
void bind_signal(Bindings& ops);
void bind_loss(Bindings& ops);
void bind_state(Bindings& ops);
void bind_attention(Bindings& ops);
void bind_module(Bindings& ops);
void bind_gradient(Bindings& ops);

}  // namespace dimfuzz::impl
