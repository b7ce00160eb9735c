// A non-compact U(1) field. Its equations are in gauge_forces.hpp.

#include "templat/cosmology/measure/helicities.hpp"
#include "templat/cosmology/random_modes.hpp"
#include "templat/physics/gauge/coupling_passes.hpp"
#include "templat/physics/gauge/gauss_laws.hpp"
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
    std::function<double(double)> velocity;
    if (!content_.with_function.has(index))
      velocity = [this](double a) { return fields_.scalars.stretch(a) * this->to_electric(a); };
    else if (fields.wants_helicities)
      setup.state.need_passing_arrays(3);
    setup.state.add_fields(fields.group, names, momenta, velocity);
    for (State::Place& place : setup.state.places)
      if (place.owner == this->position()) place.link_axis = place.index - first_;
    fields.backgrounds.push_back(&setup.state.numbers[name() + ".background"]);
    if (is_massive()) {
      if (content_.with_mass.before(index) == 0) setup.outputs.snapshots.emplace_back(mass_label);
      setup.universe.names.variables[name() + "_mass_energy"] = {mass_label, concat(mass_label, "_", index)};
    }
    if (index == 0) setup.outputs.series.emplace_back(topological_series);
    if (fields.wants_helicities)
      for (const char* stem : {"chiral_", "chiral_Elec_"}) setup.outputs.spectra.push_back(stem + name());
  }

  void start(const Instant& now) override {
    const VectorStart modes = this->modes_of_start(index_, name(), now);
    for (int i = 0; i < 3; ++i) add_vector_modes(bench(), modes, i, false, 1, fields_.field(first_ + i));
    if (is_massive()) prepare_massive_field(bench(), fields_, index_, modes.comoving_mass_squared());
    for (int i = 0; i < 3; ++i) {
      if (!is_massive()) {
        this->write({{Quantities::charge, 1}});
        start_electric_field(bench(), i, fields_.momentum(first_ + i));
      }
      add_vector_modes(bench(), modes, i, true, 1, fields_.momentum(first_ + i));
    }
  }

  void add_averages(const Moment& moment, Averages& averages) override {
    const std::vector<Moments>& measured = this->measured();
    this->add_common_averages(measured, moment.a, concat("U1", index_), averages);
    if (is_massive()) add_energies_of_mass(moment.a, averages);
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
    const double to_electric = this->to_electric(moment.a);
    const Spectrum electric = bench().summed_spectra_of(
        3, [&](int i) { write_velocity(fields_, first_ + i, 1, bench().transform.sites()); },
        to_electric * to_electric);
    this->add_both_spectra(electric, magnetic, spectra);
    if (!fields_.wants_helicities) return;
    add_chiral("chiral_", own_arrays(fields_.fields()), 1, "omega_star^2", spectra);
    Storages velocities = own_arrays(fields_.momenta());
    for (int i = 0; i < 3 && content_.with_function.has(index_); ++i) {
      velocities[i] = bench().borrow();
      write_velocity(fields_, first_ + i, 1, velocities[i]->owned());
    }
    add_chiral("chiral_Elec_", velocities, to_electric, "omega_star^4", spectra);
  }

  void add_energy_density(const Moment& moment) override {
    Base::add_energy_density(moment);
    if (is_massive()) write_energy_of_mass(moment.a, Writing::adds);
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    Base::snapshot(label, moment, take);
    if (label != mass_label || !is_massive()) return;
    write_energy_of_mass(moment.a, Writing::sets);
    take({concat(label, "_", index_), bench().transform.sites()});
  }

 private:
  using OfMass = MassQuantities<T>;

  [[nodiscard]] bool is_massive() const { return content_.with_mass.has(index_); }
  [[nodiscard]] Storages own_arrays(const Storages& all) const {
    return {all.begin() + first_, all.begin() + first_ + 3};
  }

  [[nodiscard]] Weights mass_weights(double a) const {
    const double weight = 0.5 / universe().beta();
    return {{OfMass::kinetic, weight / std::pow(a, 6)}, {OfMass::gradient, weight / (a * a)}};
  }

  void write_energy_of_mass(double a, Writing writing) {
    fields_.observe(true);
    write_quantities<T>(this->state(), OfMass::of(fields_, index_), mass_weights(a), bench().transform.sites(),
                        writing);
  }

  /// In the pressure they count as those of a scalar do.
  void add_energies_of_mass(double a, Averages& averages) const {
    const std::vector<Moments> means = moments_of<T>(this->state(), OfMass::of(fields_, index_));
    for (const auto& [which, weight] : mass_weights(1))
      averages.sums.values[which == OfMass::kinetic ? kinetic_sum : gradient_sum] += weight * means[which].mean;
    for (const auto& [which, weight] : mass_weights(a))
      averages.energies.push_back({concat(which == OfMass::kinetic ? "E^kin" : "E^grad", "_mass_U1", index_),
                                   energy_unit, weight * means[which].mean});
  }

  void add_chiral(const char* stem, const Storages& arrays, double factor, const char* unit, Spectra& spectra) {
    find_helicities(bench(), {arrays[0]->owned(), arrays[1]->owned(), arrays[2]->owned()}, 2, false);
    spectra.sets.push_back(bench().set_of(stem + name(), helicity_spectra(bench(), factor * factor, unit)));
  }

  static constexpr const char* mass_label = "E_A_M";
  static constexpr const char* topological_series = "topological_charges";

  int first_;
};

/// It owns the Stueckelberg fields theta of the massive fields, whose arrays follow those of all the potentials.
class StueckelbergFields final : public LibrarySector {
 public:
  StueckelbergFields(SectorSetup& setup, const GaugeFields& fields) : LibrarySector(setup) {
    for (int g = 0; g < fields.content.u1_fields; ++g)
      if (fields.content.with_mass.has(g))
        setup.state.add_fields(fields.group, {concat("U1_", g, "_theta")}, {concat("pi_U1_", g, "_theta")});
  }
};

}  // namespace

void add_u1_sectors(SectorSetup& setup, GaugeFields& fields) {
  for (int index = 0; index < fields.content.u1_fields; ++index) setup.add_in_precision<U1Sector>(fields, index);
  if (fields.content.with_mass.count > 0) setup.add<StueckelbergFields>(fields);
}

}  // namespace templat::detail
