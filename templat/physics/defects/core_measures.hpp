#pragma once

// What is measured of defects in any model, from arrays that hold their field and the weight W of their cores. What
// touches the lattice is collective.

#include "templat/cosmology/matter.hpp"
#include "templat/physics/gauge/gauge_fields.hpp"

namespace templat::detail {

/// The fields of any model, as the measures see them. Real scalars alone count as fields with no gauge field.
class FieldsOfDefects {
 public:
  explicit FieldsOfDefects(Matter& matter);

  GaugeFields& operator*() const { return all_; }
  GaugeFields* operator->() const { return &all_; }

 private:
  GaugeFields ungauged_;
  GaugeFields& all_;
};

/// A field whose zeros are defects, or an angle with walls between its vacua.
struct DefectField {
  Storages components;
  int vacua = 0;                      ///< Of an angle.
  std::optional<int> complex_scalar;  ///< If it is one, with its U(1) links.
};

/// The mean from which size_from works.
double mean_structure(const GaugeFields& fields, const DefectField& field);

/// For strings: writes the size of the winding of the plaquette that faces each axis.
void write_windings(const GaugeFields& fields, const DefectField& field, const Storages& targets);

/// The CoreEnergies. `is_counted` is 1 for each variable whose kinetic and gradient energies count.
std::vector<Moments> core_moments(const GaugeFields& fields, const SharedStorage& weight,
                                  const SharedStorage& potential, const std::vector<int>& is_counted, double a);

/// The five energies in the box, from those.
std::vector<Quantity> weighted_energies(const GaugeFields& fields, const std::vector<Moments>& moments, double a);

/// Adds the set masked`suffix` of these arrays and their velocities times 1 - W, and `with_u1` the set
/// masked_U1`suffix` of E and B. `write_weight` puts W into the sites of the transform.
void add_masked_spectra(Workbench& bench, const GaugeFields& fields, const std::vector<int>& arrays, bool with_u1,
                        double a, const std::string& suffix, const std::function<void()>& write_weight,
                        Spectra& spectra);

/// Warns if `narrowness`, the largest mass in the vacuum times a dx, is too large. `worst` is what it will grow to.
void watch_width_of_cores(const Universe& universe, double t, double narrowness, double worst,
                          const std::string& ending, Advice& advice);

/// Above this, the lattice misses the cores.
inline constexpr double narrowest_core = 2;

}  // namespace templat::detail
