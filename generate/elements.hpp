// The elements of an input whose values are free.
#pragma once

#include "generate/draft.hpp"

namespace dimfuzz {

reference::Tensor draw_elements(Draft& draft, const reference::Type& type);

}  // namespace dimfuzz
