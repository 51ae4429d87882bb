// The folder of `--known`: witness cases, each with an optional title, link and reason in its comments.
#pragma once

#include <atomic>

#include "fuzz/campaign.hpp"

namespace dimfuzz::cli {

/// As `--known`, stands for the findings that come with dimfuzz.
inline constexpr std::string_view shipped_known = "@shipped";

/// The folder that `--known` names for the target. Throws BadInput.
std::filesystem::path known_path(const std::filesystem::path& given, const std::string& target);

/// Not yet replayed. Throws BadInput for a bad file, since a bug that it was to silence would pass for new.
std::vector<Witness> read_witnesses(const std::filesystem::path& folder);

/// Replays them on the campaign's target, with its number of jobs. Throws TargetError if it is stopped,
/// since the run could then not tell what is new.
void replay_witnesses(std::vector<Witness>& witnesses, const Campaign& campaign,
                      const std::atomic<bool>& is_stopped);

}  // namespace dimfuzz::cli
