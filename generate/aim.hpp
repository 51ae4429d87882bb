// Aims a run at the lines that differ from the base: learns which ops reach them, and has the generator draw
// those more often.
#pragma once

#include <map>
#include <set>

#include "generate/generate.hpp"
#include "targets/change.hpp"

namespace dimfuzz {

/// How often the calls of each op ran each watched line.
class ReachCounts {
 public:
  struct Counts {
    std::int64_t calls = 0;
    std::map<std::uint32_t, std::int64_t> by_line;
  };

  void count(const std::string& setup, const std::string& op, const std::vector<std::uint32_t>& reached);
  /// By setup and op.
  [[nodiscard]] const auto& all() const { return counts_; }

 private:
  std::map<std::pair<std::string, std::string>, Counts> counts_;
};

class Aim {
 public:
  Aim() = default;
  explicit Aim(const std::vector<ChangedLine>& lines);

  /// The lines for a target to watch. Its reports are indices into these.
  [[nodiscard]] const std::vector<SourceLine>& watched() const { return watched_; }
  /// The changed lines that count as run once these watched ones have.
  [[nodiscard]] std::set<SourceLine> run_by(const std::set<std::uint32_t>& reached) const;

  /// By setup. Each changed function gets the same share in all, which goes to the ops that reach its changed
  /// lines most often. For a line that none has reached, it goes to those that come nearest.
  [[nodiscard]] std::map<std::string, Focus> focus(const ReachCounts& counts, const Ops& ops) const;
  /// Early in a run, gives half of the weight to ops that have hardly been tried. The first op to reach the
  /// change would otherwise keep better ones from being found.
  [[nodiscard]] Focus with_survey(Focus focus, const ReachCounts& counts, const Ops& ops) const;

 private:
  struct Goal {
    SourceLine place;
    /// The line's markers, then each line on the way to it, nearest first.
    std::vector<std::vector<std::uint32_t>> stages;
    double share = 0;
  };

  std::vector<SourceLine> watched_;
  std::vector<Goal> goals_;
};

double total_weight(const Focus& focus);

}  // namespace dimfuzz
