#include "targets/installation.hpp"

#include <cstdlib>

#include "targets/child_process.hpp"

namespace dimfuzz {
namespace {

namespace fs = std::filesystem;

fs::path prefix() { return this_program().parent_path().parent_path(); }

fs::path data_folder(const fs::path& in_checkout) {
  const fs::path installed = prefix() / "share/dimfuzz";
  return fs::exists(installed) ? installed / in_checkout.filename() : DIMFUZZ_SOURCE_DIR / in_checkout;
}

}  // namespace

fs::path python_folder() { return data_folder("targets/python"); }
fs::path known_folder() { return data_folder("corpus/known"); }

void prefer_bundled_programs() {
  if (!fs::exists(prefix() / "conda-meta")) return;
  const char* path = std::getenv("PATH");
  setenv("PATH", ((prefix() / "bin:").string() + (path != nullptr ? path : "/usr/bin:/bin")).c_str(), 1);
}

}  // namespace dimfuzz
