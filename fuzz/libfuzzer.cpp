#include "fuzz/libfuzzer.hpp"

#include <fstream>
#include <string>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const std::uint8_t*, std::size_t));

namespace dimfuzz {

void run_libfuzzer(const std::filesystem::path& folder, std::uint64_t seed,
                   const std::function<void(std::span<const std::uint8_t>)>& test) {
  static const auto& current_test = test;  // libFuzzer takes a plain function
  std::filesystem::create_directories(folder / "corpus");
  // Written before each test, so that it is there however the process ends.
  static std::ofstream record(folder / "last-input", std::ios::binary);
  std::vector<std::string> arguments{
      "dimfuzz",
      "-seed=" + std::to_string(seed),
      "-artifact_prefix=" + (folder / "").string(),
      "-verbosity=0",
      "-print_funcs=0",
      // A case takes a few hundred choices, so inputs should not start short.
      "-max_len=768",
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
      "-timeout=0",
      "-report_slow_units=1000000",
      "-rss_limit_mb=0",
      "-detect_leaks=0",
      folder / "corpus",
  };
  std::vector<char*> pointers;
  pointers.reserve(arguments.size());
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  int argc = static_cast<int>(pointers.size());
  char** argv = pointers.data();
  std::_Exit(LLVMFuzzerRunDriver(&argc, &argv, [](const std::uint8_t* data, std::size_t size) {
    (record.seekp(0) << size << ':').write(reinterpret_cast<const char*>(data), size).flush();
    current_test({data, size});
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
