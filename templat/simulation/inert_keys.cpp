#include "templat/simulation/settings.hpp"

namespace templat::detail {

void read_inert_keys(Parameters& parameters) {
  for (const char* key : {"doDiffusion", "doResolutionPreserving", "measureDefectsEnergies", "measureDefectsStructure",
                          "maskDefectCores"})
    if (!parameters.was_read(key) && parameters.boolean(key, false))
      parameters.reject(key, "is for the models defects_ONGlobal and defects_U1LocalStrings. Set it to false.");

  parameters.warn_if_given("tolerance", "is not used.");
  // clang-format off
  for (const char* key : {
           "initial_amplitudes", "initial_momenta", "cmplx_field_initial_norm", "cmplx_momentum_initial_norm",
           "SU2Doublet_initial_norm", "SU2Doublet_initial_momenta_norm",
           "gU1s", "gSU2s", "CSU1_charges", "SU2DoubletU1_charges", "SU2DoubletSU2_charges", "ICtype_U1", "ICtype_SU2",
           "xis", "alphaLambda_AxionU1", "gAxionU1", "tNonLinearAxionU1",
           "tmaxdiff", "dtdiff", "diffusionevolver", "tOutputFreqDiff", "tOutputRareFreqDiff", "snapshots_diffusion",
           "sRP", "tRP0", "tRPMax"})
    // clang-format on
    if (!parameters.was_read(key))
      parameters.warn_if_given(key, "is not used: this model has no such field or coupling.");
}

}  // namespace templat::detail
