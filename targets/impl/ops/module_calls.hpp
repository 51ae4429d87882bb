// A module as the value of a name.
#pragma once

#include <variant>

#include "dimtag/module.hpp"
#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using AnyModule =
    std::variant<dimtag::Linear, dimtag::Embedding, dimtag::LayerNorm, dimtag::RMSNorm, dimtag::BatchNorm,
                 dimtag::LSTM, dimtag::SelfAttention, dimtag::CausalSelfAttention, dimtag::CrossAttention,
                 dimtag::TransformerEncoder, dimtag::TransformerDecoder, dimtag::ConformerEncoder>;

/// `call`, `initial_state` and `transform_encoder`, for a Handle that holds an AnyModule.
void bind_module_calls(Bindings& ops);

}  // namespace dimfuzz::impl
