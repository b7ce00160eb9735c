#include "templat/physics/objects/catalogues.hpp"

#include "templat/cosmology/keys/step_keys.hpp"

namespace templat::detail {
namespace {

constexpr const char* catalogue_interval_key = "tOutputObjects";
constexpr std::size_t most_catalogues = 16;

void declare_catalogue_keys(Keys& keys) {
  keys.add_giving_way(
      "Objects",
      {{"objects.<name>", "",
        "Lists the [objects](objects.md) in which a formula in program units is positive, such as `rho > 5 * "
        "mean(rho)`. An object is a region "
        "whose sites join through their faces, also across the boundary of the box. A run may have 16 such catalogues.",
        KeyRole::measurement},
       {.name = "objectIntegrals.<name>",
        .help = "Up to 16 formulas in program units, with commas between them. Each is integrated over the comoving "
                "volume of each object.",
        .role = KeyRole::measurement,
        .shapes = "objects.<name>"},
       {.name = "objectWeight.<name>",
        .fallback = "1",
        .help = "A formula, in any unit, that weights the sites in the centre and the radius of an object. A negative "
                "value counts as 0.",
        .role = KeyRole::measurement,
        .shapes = "objects.<name>"},
       {.name = "objectMinSites.<name>",
        .fallback = "1",
        .help = "A region with fewer than this number of sites is left out of the catalogue.",
        .role = KeyRole::measurement,
        .shapes = "objects.<name>"},
       {"loops.<name>", "false",
        "If true, the run lists the [loops](objects.md#loops-of-string) of the strings of that name. This needs three "
        "dimensions.",
        KeyRole::measurement},
       {catalogue_interval_key, "computed",
        "The objects and loops are listed at this interval of program time, and also at `tMax`. The default is that of "
        "the spectra, `tOutputInfreq`.",
        KeyRole::schedule}});
}

void add_catalogues(SectorSetup& setup) {
  Input& input = setup.input;
  for (const std::string& name : input.names_after("objects", most_catalogues)) add_objects(setup, name);
  for (const std::string& name : input.names_after("loops", most_catalogues))
    if (input.boolean("loops." + name)) add_loops(setup, name);
  for (const char* stem : {"objectIntegrals", "objectWeight", "objectMinSites"}) input.refuse_unowned(stem, "objects");
  if (setup.outputs.listings.empty() && input.has(catalogue_interval_key))
    input.warn_if_given(catalogue_interval_key, "has no effect without objects.NAME or loops.NAME.");
}

const RegisterKind catalogue_kind({SectorKind::observers + 3, declare_catalogue_keys, add_catalogues});

}  // namespace

Catalogue::Catalogue(SectorSetup& setup, std::string name, const std::string& key)
    : UndemandingSector(setup),
      name_(std::move(name)),
      interval_(read_interval(setup.input,
                              setup.input.has(catalogue_interval_key) ? catalogue_interval_key : "tOutputInfreq",
                              setup.universe)) {
  setup.add_output(setup.outputs.series, name_, key);
  setup.outputs.listings.push_back(name_);
}

double Catalogue::total_of(std::int64_t own) const {
  state().decomposition().ranks.sum(std::span(&own, 1));
  return static_cast<double>(own);
}

}  // namespace templat::detail
