#include "lang/suggest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "lang/schema.hpp"

namespace dimfuzz {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates) {
  const auto distance = [&](std::string_view candidate) { return edit_distance(word, candidate); };
  const auto nearest = std::ranges::min_element(candidates, {}, distance);
  if (nearest == candidates.end() || distance(*nearest) > std::min<std::size_t>(2, word.size() / 2))
    return "";
  return fmt::format("; did you mean '{}'?", *nearest);
}

std::string unknown_op(std::string_view op) {
  const auto ops = all_schemas() | std::views::transform(&OpSchema::name) | std::ranges::to<std::vector>();
  return fmt::format("unknown op '{}'{}", op, suggestion(op, ops));
}

}  // namespace dimfuzz
