#pragma once

#include "templat/cosmology/measure/workbench.hpp"

namespace templat::detail {

/// Leaves the size of the positive and of the negative helicity in the real and imaginary part of the transform's
/// modes. `parts` are the three of a vector or the five of a traceless tensor; with `may_overwrite` they lose their
/// values, which saves memory. `projector` is as GWprojectorType. Collective.
void find_helicities(Workbench& bench, const std::vector<Block>& parts, int projector, bool may_overwrite);

/// The spectra of the two, times `factor`.
std::vector<Spectrum> helicity_spectra(Workbench& bench, double factor, const std::string& unit);

}  // namespace templat::detail
