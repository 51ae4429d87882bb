// The `storage` of a worker's welcome.
#pragma once

#include "targets/protocol_json.hpp"

namespace dimfuzz::protocol {

Json storage_json(const Storage& storage);
/// Throws Fault for an option that no case could spell.
Storage storage_from(const Json& json);

}  // namespace dimfuzz::protocol
