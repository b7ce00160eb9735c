#include "templat/physics/formulas/observable_keys.hpp"

#include <set>

#include "templat/core/errors.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t most_observables = 64;

/// The key that records the series of a mean, if that is not the first one.
std::string mean_series_key(const std::string& name) { return "meanSeries." + name; }

/// A new column would move those of the file that the earlier means share, so the means that a resumed run adds get a
/// series of their own.
std::string series_of_mean(const std::string& name, const SavedRun& saved) {
  const std::string stem = "mean.";
  if (!saved.parameter(stem + name).empty()) return saved.parameter(mean_series_key(name));
  std::set<std::string> series;
  for (const auto& [key, value] : saved.parameters)
    if (key.starts_with(stem)) series.insert(saved.parameter(mean_series_key(key.substr(stem.size()))));
  return series.empty() ? "" : concat(first_mean_series, "_", series.size() + 1);
}

}  // namespace

void declare_observable_keys(Keys& keys) {
  keys.add(
      "Formulas",
      {{"mean.<name>", "",
        "Records the mean over the lattice of a [formula](formulas.md#observables), with the other averages. Such an "
        "observable is in program units, and a run may have up to 64 of all kinds.",
        KeyRole::measurement},
       {"extremes.<name>", "",
        "Records the least and the greatest value of a formula, in program units, and the sites that have them.",
        KeyRole::measurement},
       {"histogram.<name>", "",
        "Records the share of the sites in each bin between the least and the greatest value of a formula in program "
        "units.",
        KeyRole::measurement},
       {"spectrum.<name>", "", "Records the variance per ln k of a formula in program units, with the other spectra.",
        KeyRole::measurement},
       {"snapshot.<name>", "",
        "Writes the value of a formula at every site, in program units, with the other snapshots.",
        KeyRole::measurement},
       {.name = "mask.<name>",
        .help =
            "A formula that gives each site a weight, which is usually 0 or 1. It weights the mean of that name, and "
            "multiplies the field of the spectrum or snapshot of that name.",
        .role = KeyRole::measurement,
        .shapes = "mean.<name> spectrum.<name> snapshot.<name>"},
       {.name = "observableBins",
        .fallback = "50",
        .help = "The number of bins of each `histogram.<name>`, from 1 to 1000.",
        .role = KeyRole::measurement,
        .shapes = "histogram.<name>"},
       {"meanSeries.<name>", "computed",
        "The run sets this key itself. It names the series that holds a mean which `resume` added beside earlier ones.",
        KeyRole::schedule}});
  keys.add_giving_way(
      "Formulas",
      {{.name = "maskCorrection.<name>",
        .fallback = "false",
        .help = "If true, the spectrum of that name is [corrected](formulas.md#removing-the-bias-of-a-mask) for the "
                "power that its mask takes away or moves to other modes. Some bins may then be negative.",
        .role = KeyRole::measurement,
        .shapes = "spectrum.<name>"}});
}

std::vector<Observable> read_observables(SectorSetup& setup) {
  using Kind = Observable::Kind;
  Parameters& parameters = setup.input.parameters();
  const FormulaNames& names = setup.universe.names;
  const std::vector<std::string> at_sites = names.at_sites(setup.universe.geometry);

  std::vector<Observable> observables;
  for (const auto& [stem, kind] : {std::pair{"mean.", Kind::mean},
                                   {"extremes.", Kind::extremes},
                                   {"histogram.", Kind::histogram},
                                   {"spectrum.", Kind::spectrum},
                                   {"snapshot.", Kind::snapshot}})
    for (const std::string& key : parameters.keys_starting_with(stem, most_observables + 1)) {
      Observable each{kind, key.substr(std::string_view(stem).size()), names.read(parameters, key, at_sites, true)};
      if (!is_name(each.name) || each.name == "t" || each.name == "a" || each.name.starts_with("scalar_"))
        parameters.reject(key, "needs a name of letters, digits and _ that is not t, a or scalar_...");
      if (observables.size() == most_observables) {
        parameters.reject(key, concat("is past the limit of ", most_observables, " observables."));
        return observables;
      }
      const bool takes_mask = kind != Kind::extremes && kind != Kind::histogram;
      if (takes_mask && parameters.given("mask." + each.name))
        each.mask = names.read(parameters, "mask." + each.name, at_sites, true);
      each.corrects_mask = kind == Kind::spectrum && setup.input.is_on("maskCorrection." + each.name);
      if (each.corrects_mask && !each.mask)
        parameters.reject("maskCorrection." + each.name,
                          concat("has no mask to correct for. Give mask.", each.name, ", or remove it."));
      if (const std::string series = kind == Kind::mean && setup.resumes ? series_of_mean(each.name, *setup.saved) : "";
          !series.empty())
        parameters.resolve(mean_series_key(each.name), each.mean_series = series);
      observables.push_back(each);
    }
  for (const std::string& key : parameters.keys_starting_with("mask.", most_observables))
    if (!parameters.was_read(key) && parameters.source_of(key) != Source::saved)
      parameters.reject(key, "has no mean, spectrum or snapshot of its name. Add one, or remove it.");
  setup.input.refuse_unowned("maskCorrection", "spectrum");
  // A recorded key is no input, and is passed over.
  for (const std::string& key : parameters.keys_starting_with(mean_series_key(""), most_observables))
    parameters.given(key);
  return observables;
}

}  // namespace templat::detail
