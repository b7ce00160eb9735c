// A non-compact U(1) field. Its equations are in gauge_forces.hpp.

#include "templat/cosmology/measure/helicities.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/gauge/gauge_start.hpp"
#include "templat/physics/gauge/vector_sector.hpp"

namespace templat::detail {
namespace {

template <typename T>
class U1Sector final : public VectorSector<T, U1Quantities<T>> {
  using Quantities = U1Quantities<T>;
  using Base = VectorSector<T, Quantities>;
  using Base::bench, Base::universe, Base::content_, Base::fields_, Base::index_, Base::name;

 public:
  U1Sector(SectorSetup& setup, GaugeFields& fields, int index)
      : Base(setup, fields, index, "U1", "E_A", concat("U1_", index), fields.content.complex_scalars + index),
        first_(content_.u1_array(index)) {
    std::vector<std::string> names;
    std::vector<std::string> momenta;
    for (int i = 1; i <= 3; ++i) {
      names.push_back(concat(name(), "_", i));
      momenta.push_back("pi_" + names.back());
    }
    setup.state.add_fields(fields.group, names, momenta,
                           [this](double a) { return fields_.scalars.stretch(a) * this->to_electric(a); });
    for (State::Place& place : setup.state.places)
      if (place.owner == this->position()) place.link_axis = place.index - first_;
    fields.backgrounds.push_back(&setup.state.numbers[name() + ".background"]);
    if (index == 0) setup.outputs.series.emplace_back(topological_series);
    if (fields.wants_helicities)
      for (const char* stem : {"chiral_", "chiral_Elec_"}) setup.outputs.spectra.push_back(stem + name());
  }

  void start(const Instant& now) override {
    const double a = now.a;
    const double a_dot = a_dot_of(now, universe());
    for (int i = 0; i < 3 && fields_.u1_start == GaugeModes::vacuum; ++i)
      draw_potential(bench(), name(), i, fields_.field(first_ + i));
    for (int i = 0; i < 3; ++i) {
      this->write({{Quantities::charge, 1}});
      start_electric_field(bench(), fields_.u1_start, name(), i, 1, a, a_dot, fields_.momentum(first_ + i));
    }
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    const std::vector<Moments>& measured = this->measured();
    this->add_common_averages(measured, moment.a, concat("U1", index_), averages);
    // All U(1) fields share this row.
    auto row = std::find_if(averages.rows.begin(), averages.rows.end(),
                            [](const Row& each) { return each.series == topological_series; });
    if (row == averages.rows.end()) row = averages.rows.insert(row, Row{topological_series});
    row->quantities.push_back({"<EB>_" + name(), "omega_star^4", measured[Quantities::topological].mean});
    row->quantities.push_back({"<(EB)^2>_" + name(), "omega_star^8", measured[Quantities::topological_squared].mean});
  }

  void add_spectra(const Measured& now, Spectra& spectra) override {
    const Moment& moment = now.moment;
    const Spectrum magnetic = bench().summed_spectra_of(3, [&](int i) {
      this->write({{Quantities::magnetic_x + i, 1}});
    });
    this->add_both_spectra(bench().spectrum_of(fields_.momenta(), first_, 3, this->to_electric(moment.a)), magnetic,
                           spectra);
    if (!fields_.wants_helicities) return;
    add_chiral("chiral_", fields_.fields(), 1, "omega_star^2", spectra);
    add_chiral("chiral_Elec_", fields_.momenta(), this->to_electric(moment.a), "omega_star^4", spectra);
  }

 private:
  void add_chiral(const char* stem, const std::vector<SharedStorage>& arrays, double factor, const char* unit,
                  Spectra& spectra) {
    find_helicities(bench(), {arrays[first_]->owned(), arrays[first_ + 1]->owned(), arrays[first_ + 2]->owned()}, 2,
                    false);
    spectra.sets.push_back(bench().set_of(stem + name(), helicity_spectra(bench(), factor * factor, unit)));
  }

  static constexpr const char* topological_series = "topological_charges";

  int first_;
};

}  // namespace

void add_u1_sectors(SectorSetup& setup, GaugeFields& fields) {
  for (int index = 0; index < fields.content.u1_fields; ++index) setup.add_in_precision<U1Sector>(fields, index);
}

}  // namespace templat::detail
