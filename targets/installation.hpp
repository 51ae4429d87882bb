// Where the files are that come with dimfuzz: beside an installed program, or else in its checkout.
#pragma once

#include <filesystem>

namespace dimfuzz {

std::filesystem::path python_folder();
/// Holds a folder of known findings for each library that has some.
std::filesystem::path known_folder();

/// The archive and the conda package bring Python and its tools. This puts them first on PATH, so that
/// nothing has to be activated.
void prefer_bundled_programs();

}  // namespace dimfuzz
