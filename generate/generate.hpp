// The generator: from a stream of choices to a case that is valid, but for a last call that it may
// expect to be refused.
#pragma once

#include <string>
#include <vector>

#include "generate/choices.hpp"
#include "lang/schema.hpp"

namespace dimfuzz {

using Ops = std::vector<const OpSchema*>;

/// Ops to draw most of the time, with their weights.
using Focus = std::vector<std::pair<const OpSchema*, double>>;

/// Which tensors a case may hold. `jagged`: with at most one ragged dim, over one static dim.
enum class Layout { any, jagged };

/// The ops of these names, or all without any. Throws BadInput for a name that is no op.
Ops ops_named(const std::vector<std::string>& names = {});

/// How often the op is drawn, against others of its family.
double weight_of(const OpSchema& op);

class Steering;

/// A case that calls some of the ops. It has no step if the choices gave no valid call.
Case generate(Choices& choices, const Ops& ops, Layout layout = Layout::any, Steering* steering = nullptr);

}  // namespace dimfuzz
