// The regions in which a formula is positive, with their shapes and integrals, followed from one catalogue to the next.

#include "templat/cosmology/measure/distribution.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/formulas/site_formula.hpp"
#include "templat/physics/objects/catalogues.hpp"
#include "templat/physics/objects/lineage.hpp"

namespace templat::detail {
namespace {

constexpr std::size_t most_integrals = 16;

class ObjectCatalogue final : public Catalogue {
 public:
  ObjectCatalogue(SectorSetup& setup, const std::string& name)
      : Catalogue(setup, "objects_" + name, "objects." + name),
        own_name_(name),
        ids_(setup.state.add_memo("objects." + name, sizeof(double))),
        last_id_(setup.state.lists["objects." + name]) {
    Input& input = setup.input;
    const FormulaNames& names = universe().names;
    const std::vector<std::string> at_sites = names.at_sites(universe().geometry);
    condition_ = names.read(input.parameters(), "objects." + name, at_sites, true);
    if (const std::string key = "objectIntegrals." + name; input.has(key)) {
      integrands_ = names.read_list(input.parameters(), key, at_sites, true);
      if (integrands_.size() > most_integrals)
        input.reject(key, concat("is past the limit of ", most_integrals, " formulas. Give fewer."));
    }
    if (const std::string key = "objectWeight." + name; input.has(key))
      weight_ = names.read(input.parameters(), key, at_sites, true);
    if (const std::string key = "objectMinSites." + name; input.has(key))
      least_sites_ = input.integer(key, 1, std::int64_t{1} << 53);
    std::vector<Formula> all = integrands_;
    all.insert(all.end(), {condition_, weight_.value_or(Formula())});
    setup.state.need_passing_arrays(arrays_for_formulas(all, names));
    continues_ = setup.continues({"objects." + name});
  }

  void load(const SavedRun& /*saved*/) override {
    if (!continues_) last_id_.clear();
  }

  void finish_regridding(const Regridding& regridding) override {
    move_ids(regridding.before.decomposition(), regridding.before.memo(ids_.name).array->owned(),
             state().decomposition(), ids_.array->owned());
  }

  void record(const Tick& /*tick*/, const Moment& moment, Records& records) override {
    const Decomposition& cut = state().decomposition();
    const Block& ids = ids_.array->owned();
    if (last_id_.empty()) set_sites(ids, 0);
    SiteFormulas formulas(matter(), moment);
    const Block condition = formulas.sites_of(condition_);
    watch_.look_at(mean_of_sites(bench(), condition), "objects." + own_name_, moment.t);
    const Segments segments(condition, ids, true);
    const auto watched = [&](std::vector<double> sums, const char* stem) {
      const bool lacks_value =
          total_of(std::count_if(sums.begin(), sums.end(), [](double sum) { return std::isnan(sum); })) > 0;
      watch_.look_at(lacks_value ? NAN : 0, stem + own_name_, moment.t);
      return sums;
    };
    const Patches patches = find_patches(cut, segments, Joining::all_neighbours);
    std::vector<std::vector<double>> sums;
    sums.reserve(integrands_.size());
    for (const Formula& integrand : integrands_)
      sums.push_back(watched(segments.sums_of(formulas.sites_of(integrand)), "objectIntegrals."));
    const Census census(
        cut, segments, patches,
        weight_ ? watched(segments.moments_of(formulas.sites_of(*weight_)), "objectWeight.") : std::vector<double>(),
        sums);

    auto last_id = static_cast<std::int64_t>(last_id_.empty() ? 0 : last_id_[0]);
    const Lineage lineage = find_lineage(cut, segments, patches, census, least_sites_, last_id);
    last_id_ = {static_cast<double>(last_id)};
    const std::vector<std::int64_t> of_patches = census.by_patch(lineage.ids);
    std::vector<double> of_segments;
    of_segments.reserve(patches.of_segment.size());
    for (const std::int64_t patch : patches.of_segment) of_segments.push_back(static_cast<double>(of_patches[patch]));
    segments.paint(of_segments, ids);
    add_records(census, lineage, records);
  }

 private:
  void add_records(const Census& census, const Lineage& lineage, Records& records) const {
    const Geometry& geometry = universe().geometry;
    const double cell = std::pow(geometry.dx, geometry.dimensions);
    Listing& listing = records.listings.emplace_back(
        Listing{name_, {"id", "parent", "sites", "volume", "wraps", "x", "y", "z", "radius"}});
    for (std::size_t k = 0; k < integrands_.size(); ++k) listing.columns.push_back(concat("integral_", k));
    std::vector<double>& values = listing.values;
    std::int64_t all_sites = 0;
    for (std::size_t r = 0; r < census.regions().size(); ++r) {
      if (lineage.ids[r] == 0) continue;
      const Region& region = census.regions()[r];
      const auto sites = static_cast<double>(region.sites);
      values.insert(values.end(), {static_cast<double>(lineage.ids[r]), static_cast<double>(lineage.parents[r]), sites,
                                   sites * cell, static_cast<double>(wraps_by_coordinate(region, geometry))});
      append_position(region, geometry, 0, values);
      for (const double sum : census.integrals(r)) values.push_back(sum * cell);
      all_sites += region.sites;
    }
    const double count = total_of(std::ssize(values) / std::ssize(listing.columns));
    records.rows.push_back(
        {name_, {{"number", "1", count}, {"volume_share", "1", total_of(all_sites) / geometry.sites()}}});
  }

  std::string own_name_;
  Formula condition_;
  std::vector<Formula> integrands_;
  std::optional<Formula> weight_;
  std::int64_t least_sites_ = 1;
  const State::Memo& ids_;        ///< Of the last catalogue at each site, or 0.
  std::vector<double>& last_id_;  ///< The highest so far. Empty before the first catalogue.
  bool continues_ = false;
  ValueWatch watch_;
};

}  // namespace

void add_objects(SectorSetup& setup, const std::string& name) { setup.add<ObjectCatalogue>(name); }

}  // namespace templat::detail
