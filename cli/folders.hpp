// What the commands on output folders share with `fuzz`.
#pragma once

#include "store/summary.hpp"

namespace dimfuzz::cli {

/// Says on stderr which findings have lost their files.
void warn_of_losses(const Summary& summary);

/// Throws BadInput if the folder has a `report.html` that dimfuzz did not write.
void require_own_report(const std::filesystem::path& folder);
/// Writes the folder's `report.html`, and returns its path.
std::filesystem::path write_report(const std::filesystem::path& folder, const Summary& summary);

/// The stem and the extension, with a number between them if that is taken.
std::filesystem::path unused_path(const std::filesystem::path& stem, const std::string& extension = "");

}  // namespace dimfuzz::cli
