#include "templat/simulation/key_reference.hpp"

#include "templat/core/errors.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {

const std::vector<KeyGroup>& key_reference() {
  static const std::vector<KeyGroup> groups{
      {"Lattice and time",
       {{"N", "required", "Sites along a side, from 2 to 10⁷. It need not be even, or a multiple of the ranks"},
        {"kIR lSide dx", "one required", "The box: kIR = 2π / lSide, dx = lSide / N. Several must agree"},
        {"dimensions", "3", "1 or 2 makes a slice that mimics three-dimensional physics"},
        {"precision", "`double`",
         "Or `float`. Sums, a and t stay in double. A run warns if its vacuum fluctuations are under 1000 roundings of "
         "the mean, as lphi4's are in float"},
        {"dt", "required",
         "Refused if the fastest mode is unstable at the start. A run warns if it becomes so, if a mass is too large "
         "for it to be accurate, or if the small growth that `RK2` always has comes to 1% by `tMax`"},
        {"t0 tMax", "0, 10000 `dt`", "Start and end"},
        {"evolver", "`LF`",
         "Leapfrog; velocity Verlet `VV2`, `VV4`, `VV6`, `VV6_2`, `VV8`, `VV10`; position Verlet `PV2` to `PV10` "
         "likewise; Runge-Kutta `RK2`, `RK3_3`, `RK3_4`, `RK4_5`. CosmoLattice's numbers work too"},
        {"expansion", "true", "false for flat space"},
        {"fixedBackground", "false", "A prescribed a(t): a power law, or exponential where 3(1 + w) = 2α"},
        {"a0", "1", "The first scale factor of a self-consistent run"},
        {"H0 omegaEoS", "required, 1/3",
         "Its first Hubble rate in GeV, and its w. For defects, no `H0` or 0 makes t count from the big bang"},
        {"laplacianOrder", "2",
         "Or 4 or 6, for a model of real scalars. The gradient energy, the waves and the stability limit follow it"}}},
      {"Start",
       {{"initial_amplitudes", "required", "The homogeneous fields, in GeV"},
        {"initial_momenta", "0", "Their cosmic-time derivatives, in GeV²"},
        {"baseSeed", "drawn and recorded",
         "Any text. One seed gives the same modes on any ranks, and on any N for the same box"},
        {"kCutOff", "none", "No fluctuations above it; 0 for none at all"},
        {"ICtype_S", "`Default`",
         "The vacuum, but for an axion, which stays homogeneous. `RandomWithMatter` makes no exception. Or "
         "`Homogeneous`, `DefectsNetwork`, `DefectsWhiteNoise`"},
        {"cmplx_field_initial_norm SU2Doublet_initial_norm", "required",
         "The homogeneous norm of each complex scalar and doublet, in GeV"},
        {"cmplx_momentum_initial_norm SU2Doublet_initial_momenta_norm", "required",
         "Its cosmic-time derivative, with its sign, in GeV²"},
        {"ICtype_U1", "`Default`",
         "`RandomWithMatter`: only the electric field that the Gauss law demands; the default if anything is charged. "
         "`PlaneWavesZeroB` adds transverse vacuum modes to E, and `BunchDavisTransverseU1` to A too; complex scalars "
         "then start homogeneous. The second is the default for an axion without charged fields. "
         "`BunchDavisWithMatter` gives both A and the complex scalars their vacuum. Or `DefectsNetwork`, "
         "`DefectsWhiteNoise`"},
        {"ICtype_SU2", "`Default`", "`RandomWithMatter`, as above, or `PlaneWavesZeroB`. The links start at 1"},
        {"ext_PS<i>", "`none`",
         "A file, of up to 16 MiB, that replaces that field's vacuum. Rows hold k in GeV, increasing, then 𝓕 in 1/GeV "
         "and 𝓖 in GeV, with ⟨δφ²⟩ = ∫ d³k 𝓕 / (2π)³ and likewise 𝓖 for the time derivative. A natural cubic spline "
         "joins them. A negative value is refused, and a range of k that does not cover the lattice is warned of"},
        {"load_file", "none", "Start from a saved state. `load_dir` works too"},
        {"seedBoxMultiple", "1",
         "In a box this many times larger, the modes that the smaller box has keep their random numbers"}}},
      {"Models",
       {{"lambda", "required; 1 for defects", "The quartic coupling"},
        {"q qG qH", "required", "Resonance parameters of `lphi4`, `tanh2` and `lphi4SU2U1`"},
        {"M Lambda4", "required", "`tanh2`: in GeV and GeV⁴. `NMC_tanh4_w_mass_P`: M in Planck masses"},
        {"Hstar V0 mNMC lambdaNMC", "required",
         "`NMC_tanh4_w_mass_P`: ω⋆ in GeV, Λ⁴/(2 m_p Hstar)², and the spectator's mass in Hstar and its quartic "
         "coupling"},
        {"Mass", "required", "`axionU1_m2phi2`, in GeV"},
        {"vev qbias", "1, 0", "Defects: v in GeV, and for walls the bias qbias v φ³"},
        {"nFields", "required; 1 for defects", "`nflation`: 2 to 128. `defects_ONGlobal`: 1 to 128"},
        {"mass", "required", "`nflation`, in GeV"},
        {"massMatrix massMatrixRow<i> mixing vendorGemm", "none, none, 0.1, false",
         "`nflation`: see [running](running.md#models)"}}},
      {"Couplings",
       {{"gU1s gSU2s", "1",
         "One coupling for each gauge field. D = ∂ − i e A − i g Cᵇσ_b/2, with e and g the coupling times the charge"},
        {"CSU1_charges SU2DoubletU1_charges SU2DoubletSU2_charges", "1",
         "One for each coupled pair, the matter field running slowest. All doublets share one SU(2) charge. The "
         "spellings `CSU1Charges` and so on work too"},
        {"xis", "1",
         "ξ of each real scalar that the model couples to curvature. A self-consistent run then needs Runge-Kutta"},
        {"alphaLambda_AxionU1 gAxionU1", "1", "Their product is the α_Λ of (α_Λ/4)(φ/m_p) F F̃. It needs Runge-Kutta"},
        {"tNonLinearAxionU1", "-1",
         "For this long after `t0` the gauge field does not act on the axion or the expansion"}}},
      {"Defects",
       {{"lcorr", "required", "The correlation length of `DefectsNetwork`"},
        {"deltaNoise", "required", "The amplitude of `DefectsWhiteNoise`"},
        {"doDiffusion", "false", "Lets the fields flow down the energy before `t0`"},
        {"tmaxdiff dtdiff", "required", "Its duration and step. An unstable step is refused"},
        {"diffusionevolver", "`RK2`", "Any Runge-Kutta scheme"},
        {"tOutputFreqDiff tOutputRareFreqDiff", "10, 100 `dtdiff`",
         "Between its averages and snapshots, whose names end in `_diffusion`"},
        {"snapshots_diffusion", "none", "As `snapshots`"},
        {"doResolutionPreserving", "false",
         "On a fixed background, scales the couplings so that the comoving core width goes as a^−s"},
        {"sRP", "required", "That s, below 1: 0 for fat cores, −1 for growing ones"},
        {"tRP0 tRPMax", "`t0`, computed",
         "Its start and end. By default the cores are as wide at `tMax` as at `tRP0`; for s = 0 it never ends"},
        {"measureDefectsEnergies", "false", "Energies weighted to the cores"},
        {"measureDefectsStructure", "false", "Wall area, string length or number of monopoles"},
        {"maskDefectCores", "false", "Spectra of the fields times 1 − W, where W is 1 in a core"}}},
      {"Gravitational waves",
       {{"withGWs", "false", "Evolves them, from zero, sourced by every field. Three dimensions only"},
        {"GWprojectorType", "2", "The lattice derivative of the projector: 1 centred, 2 backward, 3 forward"},
        {"doLFforGWs", "true",
         "One second-order step of the waves for each step of the matter. With false they take every stage, and have "
         "the evolver's order"},
        {"wReheating TReheating", "radiation",
         "For today's spectrum: the equation of state from the measurement on, and the temperature in GeV at which "
         "radiation takes over. Give both or neither"},
        {"gReheating gsReheating", "106.75, `gReheating`",
         "The degrees of freedom of energy and of entropy at that temperature"}}},
      {"Output",
       {{"outputfile", "`./`", "A directory, made if need be. If it ends in `_` or `-`, the start of each file name"},
        {"fn_verbosity", "0", "Adds to the names: 1 the model, 2 also N and kIR, 3 also dt and the evolver"},
        {"overwriteFiles appendToFiles", "false",
         "With neither, existing output is an error. Overwriting deletes the earlier run's outputs and checkpoints. "
         "Appending needs the same model, units, lattice, bins and columns, and replaces a snapshot of the same time: "
         "see [jobs](jobs.md#what-may-change)"},
        {"tOutputFreq tOutputInfreq tOutputRareFreq", "10, 100, 1000 `dt`",
         "Between averages, spectra and snapshots. All three are also taken at `tMax`"},
        {"progress tOutputVerb", "`auto`, 100 `dt`", "`bar`, `lines` or `off`; the time between lines"},
        {"print_headers", "false", "A first line of column names"},
        {"PS_type", "1",
         "1 counts the true modes of a bin, so it sums to the lattice variance. 2 counts 4πr², so it follows the "
         "continuum; it is the only type below three dimensions. 0 is the raw power, unbinned only"},
        {"PS_version", "1", "A bin's radius is 1 its centre, 2 its mean, 3 each mode's own"},
        {"deltaKBin", "1", "The bin width, in kIR"},
        {"spectraVerbosity", "0",
         "The k column is 0 the centre or 1 the mean. 2 gives the centre, mean, variance, least and greatest k, and "
         "the last three for each spectrum"},
        {"saveUnbinnedSpectra", "false",
         "One entry for each length of wavevector, in `unbinned_spectra.h5`, in place of bins"},
        {"flagON", "false",
         "Occupation numbers, with the vacuum's 1/2 left in; `nan` where ω² < 0. `OccNumb` works too"},
        {"hdf5Averages hdf5Spectra", "false", "`average.h5` and `spectra.h5` in place of text"},
        {"hdf5FlushFreq", "10", "Measurements between their updates; more if updates would take over 2% of the run"},
        {"snapshots", "none",
         "Any of `S`, `E_S_K`, `E_S_G`, `E_V`, `E`: the real scalars, and the kinetic, gradient, potential and total "
         "energy. `CS` is the norm of the complex scalars. `E_CS`, `E_SU2D`, `E_A` and `E_B`, followed by `_K` or "
         "`_G`, are the energies of complex scalars, doublets, U(1) and SU(2). `energy_snapshot` works too. `Snorm` is "
         "the norm of global defects"},
        {"snap_lowercoord snap_uppercoord snap_stepcoord", "0, N, 1",
         "Their sub-box [lower, upper) and stride, a number for each axis. As in CosmoLattice, an axis has (upper − "
         "lower)/stride, rounded down, sites: a stride of 3 in [0, 8) gives the sites 0 and 3"},
        {"covariance", "false", "With the averages, the matrix ⟨δφ_i δφ_j⟩"},
        {"extremes", "false", "With the averages, each field's least and greatest value and their sites"},
        {"histogramBins", "0", "With the averages, each field's histogram between its extremes; up to 1000 bins"},
        {"tuning tuningPin", "on, none", "See [tuning](tuning.md)"},
        {"tBackupFreq backup_dir", "off, `outputfile`",
         "The time between checkpoints, and where they go, also that of a run that is stopped"},
        {"save_dir", "none", "Where to save the final state"},
        {"flagChiralPS", "false", "Spectra of the two helicities of A and E, for each U(1) field"},
        {"maxWallTime", "none",
         "Stops with a checkpoint in time for this limit: `3600`, `90min`, `12h` or `1-12:00:00`"},
        {"input", "none", "The parameter file"},
        {"unknownKeys", "`error`", "`warn` lets through keys and snapshot labels of other programs"},
        {"tolerance", "none", "Accepted, and not used"}}},
      {"Formulas",
       {{"start.<field>", "none",
         "Adds a formula in x, y and z to a real scalar, or with `_dot` after its name to its derivative. See "
         "[models](models.md#formulas-in-a-run)"},
        {"startSpectrum.<field> startSpectrumTable.<field>", "none",
         "Adds a Gaussian field with this variance per ln k: a formula in k, or a file of rows k and variance. They "
         "take `_dot` too"},
        {"startTemperature.<field>", "none", "Adds a Bose-Einstein state at this temperature"},
        {"startArray.<field>", "none", "Adds FILE:DATASET from HDF5. It takes `_dot` too"},
        {"startBubbles.<field>", "none",
         "Count, radius, wall width and height; then the centres, or else they are random"},
        {"startAtEndOfInflation", "false",
         "Solves the background from the initial values until it stops accelerating, and starts there"},
        {"scaleFactor scaleFactorTable", "none", "a(t), as a formula or as a file of rows t and a"},
        {"expansionStages", "none", "With `H0`: w, and then pairs of a time and the w from then on"},
        {"friction.<field>", "none", "Γ in φ̈ + Γφ̇, in cosmic time and units of ω⋆: a formula in t, a, H and rho_bath"},
        {"bath", "false", "What friction takes goes into radiation, which enters the expansion"},
        {"noiseTemperature", "none", "Langevin noise for each field with a friction, at this formula in units of ω⋆"},
        {"mean.<name> extremes.<name> histogram.<name> spectrum.<name> snapshot.<name>", "none",
         "Up to 64 observables, each a formula at a site"},
        {"mask.<name>", "none", "A weight for the mean, spectrum or snapshot of that name"},
        {"observableBins", "50", "Of those histograms"},
        {"snapshotWhen stopWhen", "none",
         "Conditions on t, a, the means, and NAME_min and NAME_max of the extremes, tested with the averages"},
        {"modelFile modelHash", "recorded",
         "The file of a model, and a digest of it. `resume` takes a new `modelFile` if it has moved"},
        {"hash.<key>", "recorded",
         "A digest of what the file of that key holds, or as `hash.modelHeaders` of a C++ model's own headers. As "
         "input it is ignored"},
        {"meanSeries.<name>", "recorded", "The series of a mean that a resumed run has added beside earlier ones"}}}};
  return groups;
}

std::string key_reference_page() {
  std::string page =
      "# Parameters\n\nThis page is the output of `templat keys`. Times, lengths and wavenumbers are in program units: "
      "see\n"
      "[physics](physics.md). `templat check` shows the values that a run would use.";
  for (const KeyGroup& group : key_reference()) {
    page += concat("\n\n## ", group.title, "\n\n| Key | Default | Meaning |\n|---|---|---|");
    for (const KeyHelp& row : group.rows)
      page += concat("\n| `", join(split(row.keys, " "), "`, `"), "` | ", row.fallback, " | ", row.meaning, " |");
  }
  return page;
}

}  // namespace templat::detail
