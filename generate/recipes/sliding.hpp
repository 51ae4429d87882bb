// Draws for ops that slide a window along some dims.
#pragma once

#include "generate/call.hpp"

namespace dimfuzz {

/// Makes `parameter` the main operand: a float tensor with `count` spatial dims, which are returned. Some of
/// its sequences are long enough for several windows. If `channels` is given, it has that dim too.
reference::Dims draw_sequences(CallDraft& call, std::string_view parameter, std::int64_t count,
                               const std::optional<reference::Dim>& channels = std::nullopt);

}  // namespace dimfuzz
