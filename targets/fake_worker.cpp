// A worker for the tests of `serve`. It knows only `dim`, prints as it goes, and aborts on the name "crash".
#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

#include "targets/serve.hpp"

namespace dimfuzz {
namespace {

class FakeTarget final : public Target {
 public:
  explicit FakeTarget(std::function<void(std::size_t)> before_step) : before_step_(std::move(before_step)) {}

  [[nodiscard]] const Capabilities& capabilities() const override { return capabilities_; }

  /// Reports each size multiplied by the number of cases that the process has run, this one included.
  Trace run(const Case& program, Observe /*observe*/) override {
    ++cases_;
    Trace trace;
    for (const Step& step : program.steps) {
      before_step_(trace.steps.size());
      fmt::println("about to crash, perhaps");
      std::fflush(stdout);
      if (step["name"] == Term{"crash"}) std::abort();
      trace.steps.emplace_back(Returned{.results = {static_cast<DimId>(trace.dims.size())}});
      trace.dims.push_back({.sizes = step["size"].as<std::int64_t>() * cases_});
    }
    return trace;
  }

 private:
  std::function<void(std::size_t)> before_step_;
  Capabilities capabilities_{.library = "fake", .version = "1", .ops = {{"dim", {"size", "name"}}}};
  int cases_ = 0;
};

}  // namespace
}  // namespace dimfuzz

int main() {
  dimfuzz::serve(
      [](auto before_step) { return std::make_unique<dimfuzz::FakeTarget>(std::move(before_step)); });
}
