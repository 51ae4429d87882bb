#include "reference/work.hpp"

#include <optional>

#include "reference/invalid.hpp"

namespace dimfuzz::reference {
namespace {

// Arithmetic on numbers spends too, and its operators have no parameter that could carry the budget.
constinit thread_local std::optional<std::int64_t> units_left;

}  // namespace

WorkBudget::WorkBudget() : is_outermost_(!units_left) {
  if (is_outermost_) units_left = max_work;
}

WorkBudget::~WorkBudget() {
  if (is_outermost_) units_left.reset();
}

void spend(std::int64_t units) {
  require_affordable(units);
  if (units_left) *units_left -= units;
}

void require_affordable(std::int64_t units) {
  require<TooLarge>(!units_left || units <= *units_left, "the case is above the limit of {} units of work",
                    max_work);
}

}  // namespace dimfuzz::reference
