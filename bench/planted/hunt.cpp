#include "bench/planted/hunt.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace dimfuzz::planted {

Hunt hunt(const Fault& fault, Campaign campaign) {
  Hunt outcome;
  campaign.start_target = [&] { return target_with(fault); };
  campaign.on_finding = [&](const StoredFinding& finding) {
    const Symptom& symptom = finding.failure.symptom;
    if (symptom.op != fault.op) {
      outcome.misblamed.push_back(finding.signature());
    } else if (symptom.kind == fault.kind && !outcome.seconds) {
      outcome.seconds = finding.first_seen_seconds;
    }
  };
  campaign.is_interrupted = [&] { return outcome.seconds.has_value(); };
  Store store(std::filesystem::temp_directory_path() / fmt::format("dimfuzz-planted-{}", getpid()));
  run(campaign, store);
  std::filesystem::remove_all(store.folder());
  return outcome;
}

}  // namespace dimfuzz::planted
