// The spectrum of the axions around global strings, and the rate at which the strings emit them.

#include "templat/physics/defects/axion_spectrum.hpp"

#include <numeric>

#include "templat/cosmology/measure/distribution.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/formulas/mask_correction.hpp"
#include "templat/physics/gauge/mean_charges.hpp"

namespace templat::detail {
namespace {

/// (1 - W) u, where u = factor (F1 pi2 - F2 pi1) / |F| is the velocity of the axion.
template <typename T>
struct MaskedAxion {
  ArrayList<T, 5> arrays;  ///< F1, F2, pi1, pi2 and 1 - W.
  Index<3> strides;
  double factor;

  KOKKOS_INLINE_FUNCTION double operator()(const Index<3>& site) const {
    const std::int64_t at = offset_of(site, strides);
    const Complex<double> field{arrays.firsts[0][at], arrays.firsts[1][at]};
    const Complex<double> momentum{arrays.firsts[2][at], arrays.firsts[3][at]};
    const double norm = std::sqrt(norm_squared(field));
    return norm == 0 ? 0 : arrays.firsts[4][at] * factor * cross(field, momentum) / norm;
  }
};

/// The slope of the straight line that fits best.
double fitted_slope(const std::vector<double>& x, const std::vector<double>& y) {
  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / static_cast<double>(x.size());
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    products += (x[i] - mean) * y[i];
    squares += (x[i] - mean) * (x[i] - mean);
  }
  return products / squares;
}

class AxionSpectrum final : public LibrarySector {
 public:
  AxionSpectrum(SectorSetup& setup, const DeclaredDefects& defects, const Declaration& strings, const std::string& key)
      : LibrarySector(setup),
        fields_(defects.fields()),
        strings_(strings),
        name_("axion_" + strings.name),
        last_(setup.state.lists[name_ + ".last"]),
        before_last_(setup.state.lists[name_ + ".before_last"]) {
    Input& input = setup.input;
    bool is_charged = false;
    for (std::size_t f = 0; f < strings.mentions.size(); ++f)
      is_charged = is_charged || (strings.mentions[f] != 0 && fields_.scalars.is_charged[f]);
    if (strings.arrays.empty() || is_charged)
      input.reject(key, concat("needs strings of plain fields without a gauge charge, and ", strings.key,
                               is_charged ? " has one" : " holds formulas", ". Remove it."));
    else if (is_real(strings.arrays.front()) != is_real(strings.arrays.back()))
      input.reject(key, concat("cannot join a real scalar to a part of a complex one, as ", strings.key,
                               " does: their kinetic terms differ. Remove it."));
    if (const std::string range = "emissionRange." + strings.name; input.has(range)) {
      range_ = universe().names.read_list(input.parameters(), range, {"t", "a", "H"});
      if (range_.size() != 2) input.reject(range, "must be the least and the greatest k, with a comma between them.");
    }
    setup.add_output(setup.outputs.series, name_, key);
    setup.add_output(setup.outputs.spectra, name_, key);
    setup.state.need_passing_arrays(defects.arrays_for(strings) + 2 + arrays_for_correction);
    std::vector<std::string> keys = strings.keys();
    keys.insert(keys.end(), {"PS_type", "PS_version", "deltaKBin"});
    continues_ = setup.continues(keys);
  }

  [[nodiscard]] Needs needs() const override { return {.follows_stencil_order = true}; }

  void load(const SavedRun& /*saved*/) override {
    if (!continues_) last_ = before_last_ = {};
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    const SharedStorage mask =
        SiteFormulas(matter(), now.moment).array_of(substituted(parse_formula("1 - W"), {{"W", strings_.core}}));
    const SharedStorage masked = masked_axion(mask, now.moment.a);
    const auto writer_of = [&](const SharedStorage& array) {
      return [&] { copy_block(bench().transform.sites(), array->owned()); };
    };
    const Spectrum plain = bench().spectrum_of({masked}, 0, 1, 1);
    const Spectrum corrected = correction_.spectrum(bench(), writer_of(mask), writer_of(masked),
                                                    concat("axionSpectrum.", strings_.name), now.moment.t);
    const Spectrum emission = emission_from(corrected, now.moment);
    spectra.sets.push_back(
        bench().set_of(name_, {named(plain, "masked", energy_unit), named(corrected, "corrected", energy_unit),
                               named(emission, "emission", "f_star^2 omega_star^3")}));
    const auto [index, bins] = index_of(emission, now.moment);
    spectra.rows.push_back(
        {name_,
         {{"rho_axion", energy_unit, mean_product(state(), masked, masked) / mean_product(state(), mask, mask)},
          {"q", "1", index},
          {"fitted_bins", "1", bins}}});
  }

  /// A list holds the time, and then k and a^4 times the corrected spectrum for each bin.
  void remember(const Spectra& spectra, const Moment& moment) override {
    const SpectrumSet& set = *std::find_if(spectra.sets.begin(), spectra.sets.end(),
                                           [&](const SpectrumSet& each) { return each.id.name == name_; });
    before_last_ = earlier_than(moment);
    last_ = {moment.t};
    for (std::size_t bin = 0; bin < set.bins.k_centre.size(); ++bin)
      last_.insert(last_.end(), {set.bins.k_centre[bin], std::pow(moment.a, 4) * set.spectra[1].value[bin]});
  }

 private:
  [[nodiscard]] bool is_real(int array) const { return array < fields_.content.singlets; }

  SharedStorage masked_axion(const SharedStorage& mask, double a) {
    SharedStorage masked = bench().borrow();
    const std::vector<int>& of = strings_.arrays;
    const Storages arrays{fields_.fields()[of[0]], fields_.fields()[of[1]], fields_.momenta()[of[0]],
                          fields_.momenta()[of[1]], mask};
    // Each part of a complex scalar has the kinetic term of a real one that is sqrt(2) times as large.
    const double factor = (is_real(of[0]) ? 1 : std::numbers::sqrt2) / (a * a * a);
    in_precision(universe().precision, [&]<typename T>(T /*type*/) {
      const Index<3> strides = state().grid().strides;
      for_each_index(
          "axion.velocity", state().sites().whole,
          Store<T, 3, MaskedAxion<T>>{
              reinterpret_cast<T*>(masked->owned().data), strides, {ArrayList<T, 5>::of(arrays), strides, factor}});
    });
    return masked;
  }

  /// The last spectrum that the run has recorded before this step.
  [[nodiscard]] const std::vector<double>& earlier_than(const Moment& moment) const {
    return !last_.empty() && last_[0] > moment.t - universe().dt / 4 ? before_last_ : last_;
  }

  /// NaN in a bin that the earlier spectrum lacks.
  [[nodiscard]] Spectrum emission_from(const Spectrum& corrected, const Moment& moment) const {
    const std::vector<double>& earlier = earlier_than(moment);
    const std::vector<double>& k = bench().meter.bins().k_centre;
    std::vector<double> rates(k.size(), NAN);
    for (std::size_t bin = 0, at = 1; bin < k.size(); ++bin) {
      while (at < earlier.size() && earlier[at] < k[bin] * (1 - 1e-12)) at += 2;
      if (at < earlier.size() && earlier[at] < k[bin] * (1 + 1e-12))
        rates[bin] = (std::pow(moment.a, 4) * corrected.value[bin] - earlier[at + 1]) / (moment.t - earlier[0]);
    }
    return spectrum_without_spread(universe(), rates);
  }

  /// q, for an emission that goes as k^(1 - q), and the number of bins that gave it.
  [[nodiscard]] std::pair<double, double> index_of(const Spectrum& emission, const Moment& moment) const {
    const FormulaNames::Numbers now{{"t", moment.t}, {"a", moment.a}, {"H", matter().measured_hubble.value_or(0)}};
    const double least = range_.empty() ? 0 : universe().names.value_of(range_[0], now);
    const double greatest =
        range_.empty() ? std::numbers::pi / (2 * universe().geometry.dx) : universe().names.value_of(range_[1], now);
    const Bins& bins = bench().meter.bins();
    std::vector<double> log_k;
    std::vector<double> log_rate;
    for (std::size_t bin = 0; bin < emission.value.size(); ++bin) {
      const double k = (universe().spectra.version == 1 ? bins.k_centre : bins.k_mean)[bin];
      if (!(emission.value[bin] > 0 && k >= least * (1 - 1e-12) && k <= greatest * (1 + 1e-12))) continue;
      log_k.push_back(std::log(k));
      log_rate.push_back(std::log(emission.value[bin]));
    }
    return {log_k.size() < 3 ? NAN : 1 - fitted_slope(log_k, log_rate), static_cast<double>(log_k.size())};
  }

  const GaugeFields& fields_;
  const Declaration& strings_;
  std::string name_;
  std::vector<Formula> range_;
  std::vector<double>& last_;
  std::vector<double>& before_last_;
  bool continues_ = false;
  MaskCorrection correction_;
};

}  // namespace

void add_axion_spectra(SectorSetup& setup, const DeclaredDefects& defects) {
  constexpr std::size_t most = 16;
  for (const std::string& name : setup.input.names_after("axionSpectrum", most)) {
    const std::string key = "axionSpectrum." + name;
    const Declaration* const strings = defects.find(name);
    if (strings == nullptr || strings->codimension != 2) continue;
    if (setup.input.boolean(key))
      setup.add<AxionSpectrum>(defects, *strings, key);
    else if (setup.input.has("emissionRange." + name))
      setup.input.text("emissionRange." + name);
  }
}

}  // namespace templat::detail
