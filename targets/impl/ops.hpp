// The entries of ops/ as functions that run a step.
#pragma once

#include <functional>
#include <string_view>
#include <unordered_map>

#include "lang/families.hpp"
#include "targets/impl/call.hpp"
#include "targets/impl/results.hpp"
#include "targets/target.hpp"

namespace dimfuzz::impl {

using Binding = std::function<Results(const Call&)>;
using Bindings = std::unordered_map<std::string_view, Binding>;

/// Every op, and the statements `dim` and `tensor`, by name.
const Bindings& bindings();

/// Like `make_impl_target`, with other bindings.
std::unique_ptr<Target> make_target(Bindings ops);

#define DIMFUZZ_DECLARE(name) void bind_##name(Bindings& entries);
DIMFUZZ_FAMILIES(DIMFUZZ_DECLARE)
#undef DIMFUZZ_DECLARE

}  // namespace dimfuzz::impl
