#include "targets/impl/ops/module_calls.hpp"

#include <algorithm>
#include <stdexcept>

#include "lang/schema.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

/// In C++, a call with an argument that the class does not take would not compile.
void takes_only(Args c, std::initializer_list<std::string_view> keywords) {
  for (const auto& [name, term] : c.step().arguments) {
    const auto& fallback = schema_of(c.step().op)[name].fallback;
    if (fallback && term != *fallback && !std::ranges::contains(keywords, name)) {
      throw std::invalid_argument("this module takes no " + name);
    }
  }
}

template <class State>
std::optional<State> maybe_state(Args c, std::string_view parameter) {
  return c.step()[parameter].is<None>() ? std::nullopt : std::optional(c.content<State>(parameter));
}

template <class State>
Results with_state(TensorAndState<State> result) {
  return std::vector<Value>{std::move(result.tensor), Handle{std::move(result.state)}};
}

template <std::invocable<Tensor> Framewise>
Results apply(const Framewise& layer, const Tensor& source, Args c) {
  takes_only(c, {});
  return layer(source);
}

Results apply(const LSTM& lstm, const Tensor& source, Args c) {
  takes_only(c, {"spatial_dim", "state"});
  return with_state(lstm(source, c.get<SpatialDim>("spatial_dim"), c.content<LSTM::State>("state")));
}

Results apply(const SelfAttention& attention, const Tensor& source, Args c) {
  takes_only(c, {"axis"});
  return attention(source, c.dim("axis"));
}

Results apply(const CausalSelfAttention& attention, const Tensor& source, Args c) {
  takes_only(c, {"axis", "state"});
  return with_state(
      attention(source, c.get<SpatialDim>("axis"), maybe_state<CausalSelfAttention::State>(c, "state")));
}

Results apply(const CrossAttention& attention, const Tensor& source, Args c) {
  takes_only(c, {"encoder"});
  return attention(source, c.content<KeysAndValues>("encoder"));
}

Results apply(const TransformerEncoder& encoder, const Tensor& source, Args c) {
  takes_only(c, {"spatial_dim"});
  return encoder(source, c.dim("spatial_dim"));
}

Results apply(const TransformerDecoder& decoder, const Tensor& source, Args c) {
  using Encoded = TransformerDecoder::Encoded;
  takes_only(c, {"spatial_dim", "state", "encoder", "output_only_last_frame"});
  return with_state(decoder(source, {.spatial_dim = c.get<SpatialDim>("spatial_dim"),
                                     .state = c.content<TransformerDecoder::State>("state"),
                                     .encoder = maybe_state<Encoded>(c, "encoder").value_or(Encoded{}),
                                     .output_only_last_frame = c.flag("output_only_last_frame")}));
}

Results apply(const ConformerEncoder& encoder, const Tensor& source, Args c) {
  takes_only(c, {"in_spatial_dim"});
  return encoder(source, c.dim("in_spatial_dim"));
}

template <class Class>
Handle initial_state(const Class& layer, Args c) {
  if constexpr (requires { &Class::initial_state; }) {
    return {layer.initial_state(c.dims("batch_dims"))};
  } else {
    throw std::invalid_argument("this module has no state");
  }
}

template <class Class>
Handle transform_encoder(const Class& layer, Args c) {
  if constexpr (requires { &Class::transform_encoder; }) {
    return {layer.transform_encoder(c.tensor("encoder"), c.dim("axis"))};
  } else {
    throw std::invalid_argument("this module attends over no encoder");
  }
}

}  // namespace

void bind_module_calls(Bindings& ops) {
  ops["call"] = [](Args c) {
    return std::visit([&](const auto& layer) { return impl::apply(layer, c.tensor("source"), c); },
                      c.content<AnyModule>("module"));
  };
  ops["initial_state"] = [](Args c) {
    return std::vector<Value>{std::visit([&](const auto& layer) { return initial_state(layer, c); },
                                         c.content<AnyModule>("module"))};
  };
  ops["transform_encoder"] = [](Args c) {
    return std::vector<Value>{std::visit([&](const auto& layer) { return transform_encoder(layer, c); },
                                         c.content<AnyModule>("module"))};
  };
}

}  // namespace dimfuzz::impl
