// The sum over all CTC alignments by dynamic programming. Its test lists them one by one with ctc.hpp.
#pragma once

#include <functional>

#include "reference/number.hpp"
#include "reference/ops/ctc.hpp"

namespace dimfuzz::reference {

/// One sequence and its targets.
struct CtcProblem {
  Topology topology;
  Labels targets;
  std::int64_t frames;
  DType dtype;
  /// The log-probability of a class in a frame: specified, and finite or `-inf`.
  std::function<Number(std::int64_t frame, std::int64_t label)> score;
};

/// The log of the summed probability of all alignments. Not finite if there is none.
Number all_alignments(const CtcProblem& problem);
/// The log-probability of the likeliest alignment.
Number best_alignment(const CtcProblem& problem);

}  // namespace dimfuzz::reference
