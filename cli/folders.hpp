// What the commands on output folders share with `fuzz`.
#pragma once

#include "harness/summary.hpp"

namespace dimfuzz::cli {

/// Writes the folder's `report.html`, and returns its path.
std::filesystem::path write_report(const std::filesystem::path& folder, const Summary& summary);

/// The stem and the extension, with a number between them if that is taken.
std::filesystem::path unused_path(const std::filesystem::path& stem, const std::string& extension = "");

}  // namespace dimfuzz::cli
