#pragma once

// Against the outputs of CosmoLattice v1.3: see reference/README.md.

#include "support.hpp"

namespace templat::test {

inline std::string folder(const std::string& name) { return concat("runs/reference/", name, "/"); }
inline std::string from_start(const std::string& name) {
  return concat("input=", folder(name), "run.in;load_file=", folder(name), "start.h5");
}

/// Ours have one more time, tMax. `scale` is the factor by which v1.3's columns after the second exceed ours.
void compare_averages(Table found, const std::string& expected_path, double tolerance, double scale = 1);
/// Compares the first `spectra` of each file, bin by bin.
void compare_spectra(const std::vector<Table>& found, const std::string& expected_path, double tolerance,
                     int spectra = 2);

}  // namespace templat::test
