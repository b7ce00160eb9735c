#include "templat/simulation/settings.hpp"

namespace templat::detail {

void read_inert_keys(Parameters& parameters) {
  for (const char* key : {"withGWs", "doDiffusion", "doResolutionPreserving", "measureDefectsEnergies",
                          "measureDefectsStructure", "flagChiralPS"})
    if (parameters.boolean(key, false))
      parameters.reject(key, "asks for what this version lacks: it evolves real scalars only. Set it to false.");

  // Most parameter files carry these two beside withGWs = false.
  parameters.integer("GWprojectorType", 2, 1, 3);
  parameters.boolean("doLFforGWs", true);

  parameters.warn_if_given("tolerance", "is not used.");
  for (const char* key : {"gU1s",
                          "gSU2s",
                          "CSU1_charges",
                          "SU2DoubletU1_charges",
                          "SU2DoubletSU2_charges",
                          "CSU1Charges",
                          "SU2DoubletU1Charges",
                          "SU2DoubletSU2Charges",
                          "ICtype_U1",
                          "cmplx_field_initial_norm",
                          "cmplx_momentum_initial_norm",
                          "SU2Doublet_initial_norm",
                          "SU2Doublet_initial_momenta_norm",
                          "xis",
                          "alphaLambda_AxionU1",
                          "gAxionU1",
                          "tNonLinearAxionU1",
                          "lcorr",
                          "deltaNoise",
                          "tmaxdiff",
                          "dtdiff",
                          "diffusionevolver",
                          "tOutputFreqDiff",
                          "tOutputRareFreqDiff",
                          "snapshots_diffusion",
                          "sRP",
                          "tRP0",
                          "tRPMax"})
    parameters.warn_if_given(key, "is not used: this model has no such field or coupling.");
}

}  // namespace templat::detail
