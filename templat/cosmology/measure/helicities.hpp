#pragma once

#include "templat/cosmology/measure/workbench.hpp"

namespace templat::detail {

/// Leaves the size of the positive and of the negative helicity in the real and imaginary part of the transform's
/// modes. `parts` are the three of a vector or the five of a traceless tensor; with `may_overwrite` they lose their
/// values, which saves memory. `projector` is as GWprojectorType. Collective.
void find_helicities(Workbench& bench, const std::vector<Block>& parts, int projector, bool may_overwrite);

/// The spectra of the two, times `factor`.
std::vector<Spectrum> helicity_spectra(Workbench& bench, double factor, const std::string& unit);

/// Leaves in the transform the sizes of a vector's part along k, and of the rest, as the real and the imaginary part of
/// each mode. `parts` are those along the axes of the lattice, and are overwritten. Collective.
void split_along_k(Workbench& bench, const std::vector<Block>& parts);

}  // namespace templat::detail
