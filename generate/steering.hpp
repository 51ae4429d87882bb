// Python calls are slow, so the generator discards calls like those that a run has often tried, or that keep
// failing in the same way. Drawing a call again costs a tenth of running it.
#pragma once

#include <map>
#include <set>

#include "check/verdict.hpp"
#include "generate/aim.hpp"
#include "generate/situations.hpp"

namespace dimfuzz {

class Draft;

/// How one call fared.
struct CallOutcome {
  Situations situations;
  /// It failed or was skipped, though it had all its inputs.
  bool is_lost = false;
  std::optional<Symptom> symptom;
  /// The op to draw for more such calls, and the watched lines that this one ran.
  std::string op;
  std::string setup;
  std::vector<std::uint32_t> reached;
};

/// How the calls of a run have fared so far, by situation.
class Experience {
 public:
  void learn(const CallOutcome& outcome);

  /// From 0 to 1: how likely such a call is to be compared, or to fail in a new way.
  [[nodiscard]] double promise(const Situations& call) const;
  /// From 0 to 1: how often calls in its worst situation gave no result.
  [[nodiscard]] double risk(const Situations& call) const;
  /// From 0 to 1: how rare its rarest situation is.
  [[nodiscard]] double novelty(const Situations& call) const;
  [[nodiscard]] const ReachCounts& reach() const { return reach_; }

 private:
  struct Record {
    std::uint16_t tried = 0;
    std::uint16_t lost = 0;
    /// Calls in a row that gave no result, and failed in no new way.
    std::uint16_t stale = 0;
  };

  std::vector<Record> records_ = std::vector<Record>(situation_count);
  std::set<Symptom> symptoms_;
  std::int64_t calls_ = 0;
  ReachCounts reach_;
};

/// For one case: judges each call as it is drawn, and later says how those that it kept have fared.
class Steering {
 public:
  /// Without experience it accepts all calls, and only notes them.
  explicit Steering(const Experience* experience, Focus focus = {})
      : experience_(experience), focus_(std::move(focus)) {}

  [[nodiscard]] const Focus& focus() const { return focus_; }

  /// Whether to keep the steps from `first` on. Keeps later calls from building on results that the target
  /// is unlikely to give.
  bool accepts(Draft& draft, std::size_t first);
  std::vector<CallOutcome> take_outcomes(const Case& program, const Verdict& verdict);

 private:
  const Experience* experience_;
  Focus focus_;
  /// By step.
  std::map<std::size_t, Situations> calls_;
};

}  // namespace dimfuzz
