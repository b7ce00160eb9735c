#pragma once

// The keys that leave the models of the tests empty and at rest, in flat space.

#include <string>

namespace templat::test::at_rest {

inline const std::string flat = "expansion=false;kCutOff=0;baseSeed=5;";
inline const std::string free = flat + "initial_amplitudes=0;";
inline const std::string abelian = flat + "cmplx_field_initial_norm=0;cmplx_momentum_initial_norm=0;";
inline const std::string doublet = "SU2Doublet_initial_norm=0;SU2Doublet_initial_momenta_norm=0;";
inline const std::string mixed = free + doublet + "cmplx_field_initial_norm=0 0;cmplx_momentum_initial_norm=0 0;";
inline const std::string ungauged = abelian + "SU2Doublet_initial_norm=0 0;SU2Doublet_initial_momenta_norm=0 0;";
inline const std::string two_fields = flat + "initial_amplitudes=0 0;";

/// N = 16 in a box of side 2 pi.
inline const std::string box = "N=16;kIR=1;";

}  // namespace templat::test::at_rest
