// The cases of the libFuzzer engine. Fresh ones reach what is common, and libFuzzer keeps those that ran new
// code. Mutations of these reach what lies behind that code.
#pragma once

#include <optional>

#include "run/batch.hpp"
#include "run/mutate.hpp"
#include "run/new_calls.hpp"

namespace dimfuzz {

class GuidedCases {
 public:
  explicit GuidedCases(const CaseSource& source) : source_(source) {}

  /// The input to test after this one: a mutation of it, or a fresh one.
  Input next(Input parent, Choices& choices, const Tweak& tweak);
  /// Runs and checks the input's case, or the part of it that is new. An input with no such part is no case.
  void test(std::span<const std::uint8_t> input, Target& target, const Batch& batch, BatchResult& result);

 private:
  struct Fresh {
    Input input;
    Steering steering;
    ValidCase drawn;
  };

  const CaseSource& source_;
  Experience experience_;
  NewCalls new_calls_;
  /// The last one that `next` gave, so that it is not drawn again.
  std::optional<Fresh> fresh_;
};

}  // namespace dimfuzz
