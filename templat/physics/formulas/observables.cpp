// Measures the formulas of the keys mean.<name>, spectrum.<name> and their like.

#include "templat/cosmology/measure/distribution.hpp"
#include "templat/physics/formulas/mask_correction.hpp"
#include "templat/physics/formulas/observable_keys.hpp"
#include "templat/physics/formulas/site_formula.hpp"

namespace templat::detail {
namespace {

/// The snapshot label and the spectrum of an observable are this, and its name.
constexpr const char* observable_label = "observable_";

class Observables final : public UndemandingSector {
  using Kind = Observable::Kind;

 public:
  explicit Observables(SectorSetup& setup)
      : UndemandingSector(setup),
        observables_(read_observables(setup)),
        histogram_bins_(static_cast<int>(setup.input.integer("observableBins", 1, 1000))) {
    OutputNames& names = setup.outputs;
    for (const Observable& each : observables_) {
      (each.kind == Kind::snapshot   ? names.own_snapshots
       : each.kind == Kind::spectrum ? names.spectra
                                     : names.series)
          .push_back(series_of(each));
      if (each.kind == Kind::mean) names.for_conditions.push_back(each.name);
      if (each.kind == Kind::extremes)
        names.for_conditions.insert(names.for_conditions.end(), {each.name + "_min", each.name + "_max"});
      setup.state.need_passing_arrays(
          arrays_for_formulas({each.formula, each.mask.value_or(Formula())}, universe().names) +
          (each.corrects_mask ? arrays_for_correction : 0));
    }
    offer_hubble_to_conditions(setup);
  }

  void add_diagnostics(const Moment& moment, Averages& averages) override {
    std::map<std::string, Row> means;
    for (const Observable& each : observables_) {
      if (each.kind >= Kind::spectrum) continue;
      write(each, moment);
      if (each.kind == Kind::mean) {
        const double mean = averages.for_conditions[each.name] = masked_mean(each, moment);
        means.try_emplace(each.mean_series, Row{each.mean_series})
            .first->second.quantities.push_back({each.name, "", mean});
        continue;
      }
      const bool extremes = each.kind == Kind::extremes;
      // Rows that are taken only for their columns have no H, and a histogram must not fail for that.
      if (!matter().measured_hubble && holds_name(each.formula, "H")) write_formula(matter(), Formula());
      add_distribution(each.name, "", bench().transform.sites(), extremes, extremes ? 0 : histogram_bins_, bench(),
                       averages.rows);
      for (const Quantity& quantity : averages.rows.back().quantities)
        if (extremes) averages.for_conditions.try_emplace(concat(each.name, "_", quantity.name), quantity.value);
    }
    for (const auto& [series, row] : means) averages.rows.push_back(row);
    if (conditions_know_hubble_) averages.for_conditions["H"] = matter().measured_hubble.value_or(0);
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    std::vector<const Observable*> wanted;
    for (const Observable& each : observables_)
      if (each.kind == Kind::spectrum && !each.corrects_mask) wanted.push_back(&each);
    const std::vector<Spectrum> found =
        bench().spectra_of(static_cast<int>(wanted.size()), [&](int i) { write(*wanted[i], now.moment); });
    for (std::size_t i = 0; i < wanted.size(); ++i)
      spectra.sets.push_back(bench().set_of(series_of(*wanted[i]), {named(found[i], "power", "")}));
    for (const Observable& each : observables_) {
      if (!each.corrects_mask) continue;
      const Spectrum corrected = corrections_[each.name].spectrum(
          bench(), [&] { write_formula(matter(), each.mask.value_or(Formula()), now.moment); },
          [&] { write(each, now.moment); }, "spectrum." + each.name, now.moment.t);
      spectra.sets.push_back(bench().set_of(series_of(each), {named(corrected, "power", "")}));
    }
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    for (const Observable& each : observables_) {
      if (each.kind != Kind::snapshot || label != observable_label + each.name) continue;
      write(each, moment);
      take({each.name, bench().transform.sites()});
    }
  }

  void watch_averages(const Measured& now, Advice& advice) override {
    for (const Observable& each : observables_)
      for (const Row& row : now.averages.rows)
        for (const Quantity& quantity : row.quantities) {
          // A mean over no site is not a number, and is meant to be.
          const bool is_its_own = each.kind == Kind::mean
                                      ? !each.mask && row.series == each.mean_series && quantity.name == each.name
                                      : row.series == "extremes_" + each.name || row.series == "histogram_" + each.name;
          if (is_its_own && !std::isfinite(quantity.value))
            advice.report("observables",
                          concat("at t = ", now.moment.t, " the observable ", each.name,
                                 " is not finite, since its formula has no ",
                                 "value at some sites. Guard it with a comparison, as in (phi > 0) * log(phi)."));
        }
  }

 private:
  static std::string series_of(const Observable& each) {
    return each.kind == Kind::mean ? each.mean_series
                                   : (each.kind == Kind::extremes    ? "extremes_"
                                      : each.kind == Kind::histogram ? "histogram_"
                                                                     : observable_label) +
                                         each.name;
  }

  /// In stopWhen and snapshotWhen, a mean or a name of the model that is called H comes first.
  void offer_hubble_to_conditions(SectorSetup& setup) {
    FormulaNames& names = setup.universe.names;
    std::vector<std::string>& offered = setup.outputs.for_conditions;
    conditions_know_hubble_ = std::count(offered.begin(), offered.end(), "H") == 0 && !names.constants.contains("H") &&
                              !names.variables.contains("H");
    if (conditions_know_hubble_) offered.emplace_back("H");
    for (auto& [name, definition] : names.definitions)
      if (!conditions_know_hubble_ && holds_name(definition.formula, "H"))
        definition.refusal = "holds H, which is also the name of a mean. Rename the mean";
  }

  void write(const Observable& each, const Moment& moment) {
    write_formula(matter(), each.formula, moment, each.mask ? &*each.mask : nullptr);
  }

  /// Of the sites of the transform, over the mean of the observable's mask.
  double masked_mean(const Observable& each, const Moment& moment) {
    const double mean = mean_of_sites(bench(), bench().transform.sites());
    if (!each.mask) return mean;
    write_formula(matter(), *each.mask, moment);
    return mean / mean_of_sites(bench(), bench().transform.sites());
  }

  std::vector<Observable> observables_;
  std::map<std::string, MaskCorrection> corrections_;
  int histogram_bins_;
  bool conditions_know_hubble_ = false;
};

const RegisterKind observable_kind({SectorKind::observers, declare_observable_keys,
                                    [](SectorSetup& setup) { setup.add<Observables>(); }});

}  // namespace

}  // namespace templat::detail
