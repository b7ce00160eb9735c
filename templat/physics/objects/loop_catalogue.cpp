// The loops of declared strings: the cubes of the lattice that pierced plaquettes join.

#include "templat/physics/defects/declared_defects.hpp"
#include "templat/physics/objects/catalogues.hpp"
#include "templat/physics/objects/census.hpp"

namespace templat::detail {
namespace {

/// The mark of a cube is 0 unless a face of it is pierced. Its lowest three bits say which of its near faces are.
constexpr int is_pierced_bit = 8;
constexpr int is_junction_bit = 16;
constexpr int per_winding = 32;  ///< For the windings of those three faces.

template <typename T>
struct MarkOfCube {
  ArrayList<T, 3> windings;
  Index<3> strides;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(const Index<3>& site) const {
    const std::int64_t at = offset_of(site, strides);
    double mark = 0;
    int faces = 0;
    TEMPLAT_UNROLL
    for (int k = 0; k < 3; ++k) {
      const double near = windings.firsts[k][at];
      mark += near > 0 ? (1 << k) + per_winding * near : 0;
      faces += (near > 0 ? 1 : 0) + (windings.firsts[k][at + strides[k]] > 0 ? 1 : 0);
    }
    return mark + (faces > 0 ? is_pierced_bit : 0) + (faces > 2 ? is_junction_bit : 0);
  }
};

class LoopCatalogue final : public Catalogue {
 public:
  LoopCatalogue(SectorSetup& setup, const DeclaredDefects& defects, const Declaration& strings)
      : Catalogue(setup, "loops_" + strings.name, "loops." + strings.name), defects_(defects), strings_(strings) {
    setup.state.need_passing_arrays(defects.arrays_for(strings) + 3);
  }

  void record(const Tick& /*tick*/, const Moment& moment, Records& records) override {
    const Decomposition& cut = state().decomposition();
    const Block marks = write_marks(moment);
    const Segments cubes(marks, marks, false);
    const Patches patches = find_patches(cut, cubes, Joining::by_marks);
    std::vector<std::vector<double>> counts(2);
    for (const Segment& cube : cubes.all()) {
      counts[0].push_back(std::floor(cube.mark / per_winding));
      counts[1].push_back((static_cast<std::int64_t>(cube.mark) & is_junction_bit) != 0 ? 1 : 0);
    }
    const Census census(cut, cubes, patches, {}, counts);

    const Geometry& geometry = universe().geometry;
    const double per_plaquette = 2.0 / 3 * geometry.dx;
    Listing& listing = records.listings.emplace_back(
        Listing{name_, {"windings", "length", "wraps", "junctions", "x", "y", "z", "radius"}});
    std::int64_t in_loops = 0;
    std::int64_t in_long_strings = 0;
    for (std::size_t r = 0; r < census.regions().size(); ++r) {
      const Region& region = census.regions()[r];
      const double windings = census.integrals(r)[0];
      listing.values.insert(listing.values.end(), {windings, per_plaquette * windings,
                                                   static_cast<double>(region.wraps), census.integrals(r)[1]});
      append_position(region, geometry, 0.5, listing.values);
      (region.wraps == 0 ? in_loops : in_long_strings) += std::llround(windings);
    }
    // The braces fix the order of the sums.
    records.rows.push_back({name_,
                            {{"number", "1", total_of(std::ssize(census.regions()))},
                             {"length_closed", "1/omega_star", per_plaquette * total_of(in_loops)},
                             {"length_wrapping", "1/omega_star", per_plaquette * total_of(in_long_strings)}}});
  }

 private:
  /// To the sites of the transform.
  Block write_marks(const Moment& moment) {
    SiteFormulas formulas(matter(), moment);
    const DefectField field = defects_.field_of(strings_, formulas);
    const Storages windings = bench().borrow(3);
    write_windings(defects_.fields(), field, windings);
    state().refresh(windings, Ghosts::all);
    Block marks = bench().transform.sites();
    in_precision(universe().precision, [&]<typename T>(T /*type*/) {
      for_each_index("loops.mark", state().sites().whole,
                     Store<T, 3, MarkOfCube<T>>{reinterpret_cast<T*>(marks.data),
                                                to_index<3>(marks.strides),
                                                {ArrayList<T, 3>::of(windings), state().grid().strides}});
    });
    return marks;
  }

  const DeclaredDefects& defects_;
  const Declaration& strings_;
};

}  // namespace

void add_loops(SectorSetup& setup, const std::string& name) {
  const DeclaredDefects* const defects = setup.matter.find<DeclaredDefects>();
  const Declaration* const strings = defects == nullptr ? nullptr : defects->find(name);
  if (strings == nullptr || strings->codimension != 2)
    return setup.input.reject("loops." + name,
                              concat("needs strings of that name. Declare them with strings.", name, "."));
  if (setup.universe.geometry.dimensions != 3)
    return setup.input.reject("loops." + name,
                              "needs three dimensions, since strings on a plane are points. Remove it.");
  setup.add<LoopCatalogue>(*defects, *strings);
}

}  // namespace templat::detail
