// The parts of a worker's replies that are about models.
#pragma once

#include "targets/protocol_json.hpp"

namespace dimfuzz::protocol {

/// From `[FILE, LINE, FUNCTION]`, to which a model adds the name of a submodule and its class.
Place place_from(const Json& json);
std::vector<Model> models_from(const Json& json);
ModelCheck model_check_from(const Json& json);

}  // namespace dimfuzz::protocol
