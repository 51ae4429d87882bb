// The way into libFuzzer, which is guided by the coverage of whatever was built with it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>
#include "run/mutate.hpp"

namespace dimfuzz {

struct LibFuzzerClient {
  /// Makes the next input from one of the corpus.
  std::function<Input(Input parent, Choices&, const Tweak&)> next;
  std::function<void(std::span<const std::uint8_t>)> test;
};

/// Tests one input after another until the process ends. Keeps its corpus below `folder`.
[[noreturn]] void run_libfuzzer(const std::filesystem::path& folder, std::uint64_t seed,
                                const LibFuzzerClient& client);

/// Beside that coverage, tells libFuzzer which places of a worker's library the current input has reached.
void count_places(std::span<const std::uint32_t> places);

/// The input that was being tested when such a process crashed or was stopped.
std::vector<std::uint8_t> last_input(const std::filesystem::path& folder);

}  // namespace dimfuzz
