#include "templat/cosmology/measure/distribution.hpp"

#include "templat/lattice/reductions.hpp"

namespace templat::detail {
namespace {

void add_extreme(Row& row, const std::string& name, const std::string& unit, double value, const Index<3>& site,
                 const Geometry& geometry) {
  row.quantities.push_back({name, unit, value});
  for (int d = 0; d < geometry.dimensions; ++d)
    row.quantities.push_back({concat(name, "_n", d + 1), "1", static_cast<double>(site[geometry.axis_of(d)])});
}

}  // namespace

double mean_of_sites(const Workbench& bench, const Block& sites) {
  ExactSums& sums = ExactSums::reusable(1);
  in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
    add_over_sites<1>("observable.mean", Box<3>{{}, to_index<3>(sites.extents)},
                      AsTerm<ArrayReader<T, 3>>{{reinterpret_cast<const T*>(sites.data), to_index<3>(sites.strides)}},
                      sums.sink());
  });
  return sums.collect(bench.lattice->ranks)[0] / bench.universe.geometry.sites();
}

Extremes<3> extremes_of_sites(const Workbench& bench) {
  const Block sites = bench.transform.sites();
  return in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
    return extremes_of<3>(*bench.lattice,
                          ArrayReader<T, 3>{reinterpret_cast<const T*>(sites.data), to_index<3>(sites.strides)});
  });
}

void add_distribution(const std::string& name, const std::string& unit, const Block& sites, bool extremes, int bins,
                      const Workbench& bench, std::vector<Row>& rows) {
  const Decomposition& lattice = *bench.lattice;
  const auto add_as = [&]<typename T>(T /*type*/) {
    const ArrayReader<T, 3> reader{reinterpret_cast<const T*>(sites.data), to_index<3>(sites.strides)};
    const Extremes<3> found = extremes_of<3>(lattice, reader);
    if (extremes) {
      Row& row = rows.emplace_back(Row{"extremes_" + name});
      add_extreme(row, "min", unit, found.least, found.least_at, bench.universe.geometry);
      add_extreme(row, "max", unit, found.greatest, found.greatest_at, bench.universe.geometry);
    }
    if (bins == 0) return;
    if (!std::isfinite(found.greatest - found.least))
      throw RunError("the histogram of ", name,
                     " has values that are not finite. Check its formula. What was written is kept.");
    Row& row = rows.emplace_back(Row{"histogram_" + name, {{"min", unit, found.least}, {"max", unit, found.greatest}}});
    // A uniform field falls into the first bin.
    const double high = std::max(found.greatest, std::nextafter(found.least, HUGE_VAL));
    for (const std::int64_t count : histogram_of<3>(lattice, reader, found.least, high, bins).counts)
      row.quantities.push_back({concat("bin_", row.quantities.size() - 2), "1",
                                static_cast<double>(count) / bench.universe.geometry.sites()});
  };
  sites.element_bytes == sizeof(float) ? add_as(0.0F) : add_as(0.0);
}

}  // namespace templat::detail
