// The budget that keeps the reference from running for long. It counts units of work and not seconds, so a
// case is refused on every machine or on none. docs/manual/limits.md says what a unit is.
#pragma once

#include <cstdint>

namespace dimfuzz::reference {

inline constexpr std::int64_t max_work = 1 << 26;

/// While one lives, its thread may spend `max_work` in all. One that is made inside another shares that
/// one's.
class WorkBudget {
 public:
  WorkBudget();
  ~WorkBudget();
  WorkBudget(const WorkBudget&) = delete;
  WorkBudget& operator=(const WorkBudget&) = delete;

 private:
  bool is_outermost_;
};

/// Throws TooLarge past the budget. Without one, work is free.
void spend(std::int64_t units);

/// Throws TooLarge now if spending this much would do so later.
void require_affordable(std::int64_t units);

}  // namespace dimfuzz::reference
