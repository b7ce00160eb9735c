// The SU(2) field. Its stored momenta p are minus half the electric field.

#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/gauge/links.hpp"
#include "templat/physics/gauge/vector_sector.hpp"

namespace templat::detail {
namespace {

/// CosmoLattice 1.3 saves three parts of a link, and takes the other to be positive.
template <typename T>
struct CompleteLinks {
  static constexpr int sums = 0;

  GaugeState<T> state;
  GaugeContent content;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    for (int i = 0; i < 3; ++i) {
      const Su2<Lanes<T>> u = state.link(content, i, site.offset);
      state.fields.store(content.link_array(i), site, square_root(1 - (u[1] * u[1] + u[2] * u[2] + u[3] * u[3])));
    }
    return {};
  }
};

template <typename T>
class Su2Sector final : public VectorSector<T, Su2Quantities<T>> {
  using Quantities = Su2Quantities<T>;
  using Base = VectorSector<T, Quantities>;
  using Base::bench, Base::universe, Base::content_, Base::fields_, Base::name;

 public:
  Su2Sector(SectorSetup& setup, const GaugeFields& fields)
      : Base(setup, fields, 0, "SU2", "E_B", "SU2", fields.content.charged() + fields.content.u1_fields) {
    std::vector<std::string> names;
    std::vector<std::string> momenta;
    for (int i = 0; i < 3; ++i)
      for (int c = 0; c < 4; ++c) {
        names.push_back(concat("SU2Fld_0_", i + 1, "_", c));
        if (c > 0) momenta.push_back("pi_" + names.back());
      }
    setup.state.add_fields(fields.group, names, momenta);
    for (State::Place& place : setup.state.places)
      if (place.owner == this->position()) place.is_bound = !place.is_momentum();
  }

  void move_fields(const Drifts& drifts) override { drift_links(fields_, drifts); }
  void update_fields(const Stage& stage) override { update_links(fields_, stage); }

  void start(const Instant& now) override {
    for (int i = 0; i < 3; ++i) set_sites(fields_.field(content_.link_array(i)), 1);
    for (int i = 0; i < 3; ++i)
      for (int b = 0; b < 3; ++b) {
        const VectorStart modes = this->modes_of_start(content_.su2(), concat(name(), "_", b + 1), now);
        this->write({{Quantities::first_charge + b, 1}});
        const Block momentum = fields_.momentum(content_.link_momentum_array(i) + b);
        start_electric_field(bench(), i, momentum);
        add_vector_modes(bench(), modes, i, true, -0.5, momentum);
        if (fields_.start_turns_links)
          add_vector_modes(bench(), modes, i, false, 1, fields_.field(content_.link_array(i) + b + 1));
      }
  }

  void load(const SavedRun& saved) override {
    const bool complete = saved.has("SU2Fld_0_1_0(x)");
    std::vector<NamedBlock> arrays = this->state().saved_arrays(this->position());
    std::erase_if(arrays, [&](const NamedBlock& array) { return !complete && array.name.ends_with("_0(x)"); });
    read_arrays(saved.path, *bench().lattice, arrays);
    if (!complete)
      sweep_sites<T>("links.complete", *bench().lattice, fields_.state.grid(), fields_.state.sites().whole,
                     CompleteLinks<T>{GaugeState<T>(fields_), content_});
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    this->add_common_averages(this->measured(), moment.a, "SU2", averages);
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    const std::vector<Spectrum> both = this->bench().spectra_of(2, [&](int i) {
      this->write(
          {{i == 0 ? Quantities::electric : Quantities::magnetic, i == 0 ? this->to_electric(now.moment.a) : 1}});
    });
    this->add_both_spectra(both[0], both[1], spectra);
  }
};

}  // namespace

void add_su2_sector(SectorSetup& setup, const GaugeFields& fields) { setup.add_in_precision<Su2Sector>(fields); }

}  // namespace templat::detail
