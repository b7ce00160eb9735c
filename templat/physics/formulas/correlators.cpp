// Unequal-time correlators: the spectrum of a formula now with the same formula at earlier times.

#include <numeric>

#include "templat/cosmology/sector_setup.hpp"
#include "templat/physics/formulas/mask_correction.hpp"
#include "templat/physics/formulas/site_formula.hpp"
#include "templat/spectral/modes.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t most_correlators = 16;
constexpr std::size_t most_reference_times = 16;
constexpr const char* times_key = "correlatorTimes";

/// Replaces each mode with the real part of its product with the conjugate of another.
template <typename T>
struct CorrelateModes {
  const Kokkos::complex<T>* others;
  const Kokkos::complex<T>* first_mode;
  double scale;

  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& /*n*/, Kokkos::complex<T>& mode) const {
    const Kokkos::complex<T> other = others[&mode - first_mode];
    mode = Kokkos::complex<T>(
        static_cast<T>(scale * (double{mode.real()} * other.real() + double{mode.imag()} * other.imag())), 0);
  }
};

class Correlator final : public UndemandingSector {
 public:
  Correlator(SectorSetup& setup, const std::string& name, const std::vector<double>& times)
      : UndemandingSector(setup), key_("correlator." + name) {
    const FormulaNames& names = universe().names;
    formula_ = names.read(setup.input.parameters(), key_, names.at_sites(universe().geometry), true);

    for (std::size_t r = 0; r < times.size(); ++r) {
      const std::string stored = concat(key_, ".", r);
      const bool is_inherited =
          setup.continues({key_, times_key}) || (setup.continues({key_}) && setup.saved->lists.contains(stored) &&
                                                 setup.saved->lists.at(stored) == std::vector{times[r]});
      references_.push_back({concat("correlator_", name, "_", r), times[r],
                             setup.state.add_memo(stored, bytes_of(universe().precision)), setup.state.lists[stored],
                             is_inherited});
      setup.add_output(setup.outputs.spectra, references_.back().spectrum, key_);
      if (!is_inherited && times[r] < setup.first_time() - std::max(universe().dt, universe().given_dt) / 2)
        setup.input.reject(
            times_key, concat("holds t = ", times[r], ", which is before the run's first step at ", setup.first_time(),
                              setup.resumes ? ". Start from that state with load_file, and give later times."
                                            : ". Give later times."));
    }
    setup.state.need_passing_arrays(arrays_for_formulas({formula_}, names));
    // For the modes of the present field.
    setup.state.passing_bytes.emplace_back([](double array_bytes) { return array_bytes; });
  }

  void load(const SavedRun& /*saved*/) override {
    for (const Reference& reference : references_)
      if (!reference.is_inherited) reference.stored_for.clear();
  }

  [[nodiscard]] Due due_at(const Tick& tick) const override {
    return std::any_of(references_.begin(), references_.end(), [&](const Reference& each) { return each.is_due(tick); })
               ? Due::averages
               : Due::nothing;
  }

  void record(const Tick& tick, const Moment& moment, Records& /*records*/) override {
    write_formula(matter(), formula_, moment);
    for (const Reference& reference : references_) {
      if (!reference.is_due(tick)) continue;
      copy_block(reference.memo.array->owned(), bench().transform.sites());
      reference.stored_for = {reference.t};
    }
  }

  void finish_regridding(const Regridding& regridding) override {
    for (const Reference& reference : references_)
      if (!reference.stored_for.empty())
        regridding.resample(regridding.before.memo(reference.memo.name).array->owned(), reference.memo.array->owned());
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    Transform& transform = bench().transform;
    write_formula(matter(), formula_, now.moment);
    transform.forward();
    const Spectrum present = bench().meter.measure(transform);
    watch_.look_at(std::accumulate(present.value.begin(), present.value.end(), 0.0), key_, now.moment.t);
    const std::vector<double> now_sizes = sizes_of(present);
    Block modes = transform.modes();
    const Buffer copy("correlator.modes", modes.bytes());
    modes.data = copy.data();
    if (modes.bytes() > 0) copy_block(modes, transform.modes());
    for (const Reference& reference : references_) {
      Spectrum cross = spectrum_without_spread(universe(), std::vector<double>(present.value.size(), NAN));
      Spectrum coherence = cross;
      if (!reference.stored_for.empty()) {
        copy_block(transform.sites(), reference.memo.array->owned());
        transform.forward();
        const Spectrum earlier = bench().meter.measure(transform);
        cross = cross_spectrum_with(modes);
        const std::vector<double> earlier_sizes = sizes_of(earlier);
        for (std::size_t bin = 0; bin < cross.value.size(); ++bin)
          coherence.value[bin] = cross.value[bin] / (now_sizes[bin] * earlier_sizes[bin]);
      }
      spectra.sets.push_back(
          bench().set_of(reference.spectrum, {named(cross, "cross", ""), named(coherence, "coherence", "1")}));
    }
    fence();
  }

 private:
  struct Reference {
    std::string spectrum;
    double t;
    const State::Memo& memo;
    std::vector<double>& stored_for;  ///< That time, once the memo holds the formula.
    bool is_inherited;                ///< From the saved run, which had the same formula and time.

    [[nodiscard]] bool is_due(const Tick& tick) const { return stored_for.empty() && tick.has_reached(t); }
  };

  /// The root of each bin, or NaN where that is only the rounding of the others, as in the bins that a finer lattice
  /// adds.
  [[nodiscard]] std::vector<double> sizes_of(const Spectrum& spectrum) const {
    const double rounding = universe().precision == Precision::single ? 1e-6 : 1e-14;
    double largest = 0;
    for (const double value : spectrum.value) largest = std::max(largest, std::sqrt(value));
    std::vector<double> sizes = spectrum.value;
    for (double& size : sizes) size = std::sqrt(size) > rounding * largest ? std::sqrt(size) : NAN;
    return sizes;
  }

  /// Of the transform's modes with others. The scale keeps their product within the range of float.
  Spectrum cross_spectrum_with(const Block& modes) {
    const double sites = universe().geometry.sites();
    in_precision(universe().precision, [&]<typename T>(T /*type*/) {
      const auto first_of = [](const Block& block) { return reinterpret_cast<const Kokkos::complex<T>*>(block.data); };
      for_each_mode<T, 3>("correlator.product", bench().transform,
                          CorrelateModes<T>{first_of(modes), first_of(bench().transform.modes()), 1 / sites});
    });
    return signed_spectrum(bench(), sites);
  }

  std::string key_;
  Formula formula_;
  ValueWatch watch_;
  std::vector<Reference> references_;
};

void declare_correlator_keys(Keys& keys) {
  keys.add_giving_way("Formulas", {{"correlator.<name>", "",
                                    "Records the [unequal-time correlator](formulas.md#unequal-time-correlators) of a "
                                    "formula in program units, with the other spectra. A run may have 16.",
                                    KeyRole::measurement},
                                   {.name = times_key,
                                    .fallback = "required",
                                    .help = "This list gives up to 16 program times, with which each correlator "
                                            "compares the present. Each takes the memory of one array for each "
                                            "correlator. Only a run with a correlator needs it.",
                                    .role = KeyRole::measurement,
                                    .shapes = "correlator.<name>"}});
}

void add_correlators(SectorSetup& setup) {
  Input& input = setup.input;
  const std::vector<std::string> names = input.names_after("correlator", most_correlators);
  if (names.empty()) {
    if (input.has(times_key)) input.warn_if_given(times_key, "has no effect without correlator.NAME.");
    return;
  }
  if (!input.is_kept(times_key))
    return input.reject("correlator." + names[0],
                        concat("needs the key ", times_key, ", whose name the model has taken. Rename it there."));
  const std::size_t count = input.parameters().words(times_key).size();
  if (count > most_reference_times)
    input.reject(times_key, concat("is past the limit of ", most_reference_times, " times. Give fewer."));
  const std::vector<double> times = input.reals(times_key, std::clamp<std::size_t>(count, 1, most_reference_times));
  if (input.all_good() && *std::max_element(times.begin(), times.end()) > setup.universe.t_max + setup.universe.dt / 2)
    input.warn_if_given(times_key, "holds a time after tMax, so its correlators stay NaN unless the run is resumed.");
  for (const std::string& name : names) setup.add<Correlator>(name, times);
}

const RegisterKind correlator_kind({SectorKind::observers + 1, declare_correlator_keys, add_correlators});

}  // namespace
}  // namespace templat::detail
