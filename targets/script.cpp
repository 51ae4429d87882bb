#include "targets/script.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "lang/error.hpp"
#include "targets/child_process.hpp"
#include "targets/installation.hpp"

namespace dimfuzz {
namespace {

constexpr std::chrono::minutes install_limit(10);

}  // namespace

std::filesystem::path script(std::string_view name) { return python_folder() / name; }

std::string interpreter(const std::optional<std::filesystem::path>& named) {
  const char* usual = std::getenv("DIMFUZZ_PYTHON");
  return named.value_or(usual != nullptr ? usual : "python3");
}

nlohmann::json ask_script(const std::vector<std::string>& command, const std::string& key,
                          std::string_view task) {
  ChildProcess process(command);
  while (true) {
    const auto line = process.read_line(install_limit);
    if (const auto* died = std::get_if<Died>(&line))
      throw TargetError(fmt::format("cannot {}: {}", task, died->message));
    // The interpreter may print lines of its own as it starts.
    const auto message =
        nlohmann::json::parse(std::get<std::string>(line), nullptr, /*allow_exceptions=*/false);
    if (message.contains("note")) fmt::println(stderr, "dimfuzz: {}", message.at("note").get<std::string>());
    if (message.contains("bad_input")) throw BadInput(message.at("bad_input").get<std::string>());
    if (message.contains("error")) throw TargetError(message.at("error").get<std::string>());
    if (message.contains(key)) return message.at(key);
  }
}

}  // namespace dimfuzz
