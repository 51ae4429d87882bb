// Inputs for properties. RapidCheck supplies the bytes from which the generator draws its choices.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "check/check.hpp"
#include "generate/generate.hpp"
#include "lang/print.hpp"
#include "targets/impl/impl_target.hpp"

namespace dimfuzz {

using Bytes = std::vector<std::uint8_t>;

inline Bytes some_bytes() {
  return *rc::gen::container<Bytes>(600,
                                    rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>()));
}

inline Case some_case() {
  const Bytes bytes = some_bytes();
  Choices choices(bytes);
  Case program = generate(choices, ops_named());
  RC_PRE(!program.steps.empty());
  RC_LOG() << print(program);
  return program;
}

inline Verdict on_impl(const Case& program) {
  static const std::unique_ptr<Target> impl = make_impl_target();
  return examine(*impl, program);
}

}  // namespace dimfuzz
