// Tells a regression from an old bug, by running the failing case on another version: the base.
#pragma once

#include <optional>

#include "check/verdict.hpp"
#include "targets/target.hpp"

namespace dimfuzz {

/// For two failures of one case: whether they are wrong in the same way. Rounding may differ, and so may the
/// name of a function that raises.
bool is_same_failure(const Failure& a, const Failure& b);

/// A failure for each op, or parameter of an op, that the base has and the target lacks. Their step is 0.
std::vector<Failure> missing_ops(const Capabilities& target, const Capabilities& base);
/// Whether the step uses what one of those failures is about.
bool uses_missing(const Step& step, const Failure& missing);

/// Throws TargetError for a base that cannot even hold a tensor. No failure would be a regression against it.
void require_working(Target& base);

class BaseComparison {
 public:
  BaseComparison(Target& target, Target& base) : target_(target), base_(base) {}

  /// Puts both sides into the setup. A base that lacks it runs in the usual way.
  void set_up(const std::string& setup);
  /// Gives the base a fresh process.
  void restart();

  /// A refusal is a regression only where the base gives the right result.
  BaseStatus status_of(const Case& program, const Failure& failure);
  /// Asks several times and takes the mildest answer, since a bug that reads stray memory can pass by luck.
  BaseStatus confirmed_status_of(const Case& program, const Failure& failure);
  /// For a model that goes wrong in more layers than it does on the base.
  void put_new_layer_first(const Case& program, Failure& failure);

 private:
  const Verdict& verdict_on(const Case& program);
  std::optional<BaseStatus> status_of_variant(const Case& variant, const Failure& failure);
  BaseStatus status_behind(std::size_t obstacle, const Case& program, const Failure& failure);

  Target& target_;
  Target& base_;
  /// A case often has several failures, and is run once for all.
  std::optional<std::pair<Case, Verdict>> last_;
};

}  // namespace dimfuzz
