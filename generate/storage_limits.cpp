#include "generate/storage_limits.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace dimfuzz {

using namespace reference;

StorageLimits::StorageLimits(const Storage& storage)
    : max_ragged_dims_(storage.max_ragged_dims.value_or(max_rank)) {
  const auto names = switched_traits | std::views::transform([](Trait trait) { return name_of(trait); });
  for (const std::string& name : storage.lacks) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
      throw TargetError(
          fmt::format("the target's storage lacks {:?}, which is none of {}", name, fmt::join(names, ", ")));
    lacking_.set(*found.base());
  }
  if (lacks(Trait::ragged)) max_ragged_dims_ = 0;
  if (max_ragged_dims_ == 0) lacking_.set(Trait::ragged);
}

bool StorageLimits::allow(const Dims& dims) const {
  const auto is_allowed = [&](const Dim& dim) {
    const Dims& rows = dim.dependencies();
    const auto is_scalar_sized = [](const Dim& row) { return !row.is_static() && !row.is_ragged(); };
    if (lacks(Trait::nested) && is_nested(dim)) return false;
    if (lacks(Trait::partial) && !contains_all(dims, rows)) return false;
    return !lacks(Trait::dynamic) || std::ranges::none_of(rows, is_scalar_sized);
  };
  return std::ranges::count_if(dims, &Dim::is_ragged) <= max_ragged_dims_ &&
         std::ranges::all_of(dims, is_allowed);
}

}  // namespace dimfuzz
