// Lists CTC alignments one by one: the definition against which the dynamic programme of `ctc_loss` is
// tested.
#pragma once

#include <cstdint>
#include <vector>

namespace dimfuzz::reference {

using Labels = std::vector<std::int64_t>;

struct Topology {
  std::int64_t blank;
  /// Whether a label may go on for several frames.
  bool label_loop;
};

class Alignments {
 public:
  explicit Alignments(Topology topology) : topology_(topology) {}

  /// Every path of this many frames that spells the targets. Throws TooLarge once the calls so far have
  /// been too much work.
  std::vector<Labels> of(const Labels& targets, std::int64_t frames);

 private:
  Topology topology_;
  std::int64_t work_ = 0;
};

}  // namespace dimfuzz::reference
