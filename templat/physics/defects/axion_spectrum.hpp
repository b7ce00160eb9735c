#pragma once

#include "templat/physics/defects/declared_defects.hpp"

namespace templat::detail {

/// Adds a sector for each key axionSpectrum.NAME of declared strings that is true.
void add_axion_spectra(SectorSetup& setup, const DeclaredDefects& defects);

}  // namespace templat::detail
