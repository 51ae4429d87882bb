#include "run/libfuzzer.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

namespace {

// libFuzzer finds these by their section, and clears them before each input.
[[gnu::used, gnu::section("__libfuzzer_extra_counters")]] std::array<std::uint8_t, 1 << 17> place_counters;
/// libFuzzer calls plain functions.
const dimfuzz::LibFuzzerClient* current_client = nullptr;

std::size_t write_out(const dimfuzz::Input& input, std::uint8_t* out, std::size_t most) {
  return std::ranges::copy(input | std::views::take(most), out).out - out;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" {
int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const std::uint8_t*, std::size_t));
std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  dimfuzz::Choices choices(seed);
  const auto tweak = [](std::span<std::uint8_t> block) {
    LLVMFuzzerMutate(block.data(), block.size(), block.size());
  };
  return write_out(current_client->next({data, data + size}, choices, tweak), data, most);
}

std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* head, std::size_t head_size,
                                      const std::uint8_t* tail, std::size_t tail_size, std::uint8_t* out,
                                      std::size_t most, unsigned seed) {
  dimfuzz::Choices choices(seed);
  return write_out(dimfuzz::spliced({head, head + head_size}, {tail, tail + tail_size}, choices), out, most);
}
}
// NOLINTEND(readability-identifier-naming)

namespace dimfuzz {

void count_places(std::span<const std::uint32_t> places) {
  for (const std::uint32_t place : places) place_counters[place % place_counters.size()] = 1;
}

void run_libfuzzer(const std::filesystem::path& folder, std::uint64_t seed, const LibFuzzerClient& client) {
  current_client = &client;
  std::filesystem::create_directories(folder / "inputs");
  // Written before each test, so that it is there however the process ends.
  static std::ofstream record(folder / "last-input", std::ios::binary);
  std::vector<std::string> arguments{
      "dimfuzz",
      "-seed=" + std::to_string(seed),
      "-artifact_prefix=" + (folder / "").string(),
      "-verbosity=0",
      "-print_funcs=0",
      // The traits and a dozen calls.
      "-max_len=" + std::to_string(13 * Choices::block_size),
      "-len_control=0",
      // Reloading goes by the clock, which would make runs differ.
      "-reload=0",
      // The parent watches for crashes and hangs. libFuzzer's handlers can deadlock, and its clock would run
      // on while this process waits for its next batch.
      "-handle_segv=0",
      "-handle_bus=0",
      "-handle_abrt=0",
      "-handle_ill=0",
      "-handle_fpe=0",
      "-handle_int=0",
      "-handle_term=0",
      "-timeout=0",
      "-report_slow_units=1000000",
      "-rss_limit_mb=0",
      "-detect_leaks=0",
      folder / "inputs",
  };
  std::vector<char*> pointers;
  pointers.reserve(arguments.size());
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  int argc = static_cast<int>(pointers.size());
  char** argv = pointers.data();
  std::_Exit(LLVMFuzzerRunDriver(&argc, &argv, [](const std::uint8_t* data, std::size_t size) {
    (record.seekp(0) << size << ':').write(reinterpret_cast<const char*>(data), size).flush();
    current_client->test({data, size});
    return 0;
  }));
}

std::vector<std::uint8_t> last_input(const std::filesystem::path& folder) {
  std::ifstream record(folder / "last-input", std::ios::binary);
  std::size_t size = 0;
  record >> size;
  std::vector<std::uint8_t> bytes(size);
  record.ignore().read(reinterpret_cast<char*>(bytes.data()), size);
  return bytes;
}

}  // namespace dimfuzz
