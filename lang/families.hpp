// The one list of op families. Each has a file of its name in lang/ops/, reference/ops/, generate/recipes/
// and targets/impl/ops/, and a folder in corpus/.
#pragma once

/// Calls the macro EACH with the name of each family, in the order of the manual.
// clang-format off
#define DIMFUZZ_FAMILIES(EACH) \
  EACH(dims) EACH(elementwise) EACH(activation) EACH(fill) EACH(reduce) EACH(statistics) EACH(order) \
  EACH(shape) EACH(sequence) EACH(index) EACH(mask) EACH(packing) EACH(encoding) EACH(conv) \
  EACH(signal) EACH(loss) EACH(state) EACH(attention) EACH(module) EACH(gradient)
// clang-format on
