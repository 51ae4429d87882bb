// An entry of `where`, in an output folder and for `replay --json`.
#pragma once

#include <nlohmann/json.hpp>

#include "targets/place.hpp"

namespace dimfuzz {

inline void to_json(nlohmann::ordered_json& json, const Place& place) {
  json = {{"file", place.file}, {"line", place.line}, {"function", place.function}};
  if (!place.module.empty()) json["module"] = place.module;
  if (!place.module_class.empty()) json["module_class"] = place.module_class;
}

inline void from_json(const nlohmann::ordered_json& json, Place& place) {
  place = {json.at("file"), json.at("line"), json.at("function"), json.value("module", ""),
           json.value("module_class", "")};
}

}  // namespace dimfuzz
