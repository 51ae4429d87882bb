// The generator: from a stream of choices to a case that is valid, but for a last call that it may
// expect to be refused.
#pragma once

#include <string>
#include <vector>

#include "edit/refit.hpp"
#include "generate/choices.hpp"
#include "lang/schema.hpp"
#include "lang/storage.hpp"

namespace dimfuzz {

using Ops = std::vector<const OpSchema*>;

/// Ops to draw most of the time, with their weights.
using Focus = std::vector<std::pair<const OpSchema*, double>>;

/// No limits, and only the language's own options.
inline const Storage plain_storage;

/// The ops of these names, or all without any. Throws BadInput for a name that is no op.
Ops ops_named(const std::vector<std::string>& names = {});

/// How often the op is drawn, against others of its family.
double weight_of(const OpSchema& op);

class Steering;

/// A case that calls some of the ops. It has no step if the choices gave no valid call.
ValidCase draw_case(Choices& choices, const Ops& ops, const Storage& storage = plain_storage,
                    Steering* steering = nullptr);

/// The same without the reference's results.
inline Case generate(Choices& choices, const Ops& ops, const Storage& storage = plain_storage,
                     Steering* steering = nullptr) {
  return draw_case(choices, ops, storage, steering).program;
}

}  // namespace dimfuzz
