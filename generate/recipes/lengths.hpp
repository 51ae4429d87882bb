// Draws sequence dims for rows that are already chosen.
#pragma once

#include "generate/inputs.hpp"

namespace dimfuzz {

/// A new dim that is static, scalar-sized, or ragged over some of `rows`. `limit` caps most of its sizes.
reference::Dim draw_lengths(Draft& draft, const reference::Dims& rows,
                            const std::optional<reference::Dim>& limit = std::nullopt);

}  // namespace dimfuzz
