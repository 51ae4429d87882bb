// The base of a target that watches over another one's runs.
#pragma once

#include "targets/target.hpp"

namespace dimfuzz {

class ForwardingTarget : public Target {
 public:
  explicit ForwardingTarget(Target& inner) : inner_(inner) {}

  [[nodiscard]] const Capabilities& capabilities() const override { return inner_.capabilities(); }
  Trace run(const Case& program, Observe observe) override {
    return around(program, [&] { return inner_.run(program, observe); });
  }
  Trace inspect(const Case& program, const Inspection& inspection) override {
    return around(program, [&] { return inner_.inspect(program, inspection); });
  }
  void restart() override { inner_.restart(); }
  void set_up(const std::string& setup) override { inner_.set_up(setup); }
  std::vector<std::uint32_t> take_coverage() override { return inner_.take_coverage(); }
  void watch(const std::vector<SourceLine>& lines) override { inner_.watch(lines); }
  Target* on_eager_pytorch() override { return inner_.on_eager_pytorch(); }

 private:
  virtual Trace around(const Case& program, const std::function<Trace()>& run) = 0;

  Target& inner_;
};

}  // namespace dimfuzz
