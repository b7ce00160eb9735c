#pragma once

// Charged scalars and gauge fields. They share a group of arrays with the real scalars, since one kernel kicks them
// all.

#include "templat/physics/gauge/gauge_content.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

struct GaugeFields;

/// What a model has stated about its charged scalars and gauge fields.
struct GaugeFacts {
  GaugeContent content;
  /// Coupling times charge, for each charged field and U(1) field. Until their keys are read, 1 where they couple.
  std::vector<double> u1_couplings;
  /// The kick of all its fields, which is compiled with the model, and its name in the tuning cache.
  std::function<KickKernel(const GaugeFields&, const KernelPass&)> kick;
  std::string problem;
  /// In one pass, which is compiled with it too: the moments of each real scalar, of the terms of the potential, and of
  /// each complex scalar, U(1) field, doublet and SU(2) field.
  std::function<SetMoments(const GaugeFields&, const ScalarFields&)> moments;
  bool can_stage = false;  ///< On a GPU, that kick can do a fused pass.
};

/// What a gauge field starts with, beside the electric field that its Gauss law demands.
enum class GaugeModes {
  none,
  electric_vacuum,  ///< Transverse vacuum modes in the electric field alone.
  vacuum,           ///< In the potential too.
};

/// What to do with a start whose mean charge is not 0, which no electric field in a periodic box can end on.
enum class NetCharge { refuse, background, remove };

struct GaugeFields : GaugeFacts {
  const ScalarPhysics& scalars;
  State& state;
  ArrayGroup& group;

  double su2_coupling = 0;
  double axion_coupling = 0;  ///< alpha_Lambda f_star / m_p
  double linear_until = 0;    ///< The time up to which the axion's gauge field does not act back.
  GaugeModes u1_start = GaugeModes::none;
  GaugeModes su2_start = GaugeModes::none;
  bool homogeneous_complex = false;
  NetworkStart complex_network = NetworkStart::none;
  bool wants_helicities = false;
  NetCharge net_charge = NetCharge::refuse;
  /// For each U(1) field, the number of the state that is taken from the charge in its Gauss law.
  std::vector<double*> backgrounds;
  Buffer phases;        ///< e dx for each charged field and U(1) field, in the precision of the fields.
  SetMoments measured;  ///< As `moments` lists them, from the last call of ScalarFields::measure.

  [[nodiscard]] const Universe& universe() const { return scalars.universe; }
  [[nodiscard]] const Storages& fields() const { return group.fields; }
  [[nodiscard]] const Storages& momenta() const { return group.momenta; }
  [[nodiscard]] double u1_coupling(int charged, int u1_field) const {
    return u1_couplings[charged * content.u1_fields + u1_field];
  }

  /// The owned sites of an array, to be changed.
  [[nodiscard]] Block field(int array) const { return to_change(group.fields[array]); }
  [[nodiscard]] Block momentum(int array) const { return to_change(group.momenta[array]); }
  /// The fields, and perhaps the momenta.
  [[nodiscard]] Storages arrays(bool with_momenta) const {
    Storages all = group.fields;
    if (with_momenta) all.insert(all.end(), group.momenta.begin(), group.momenta.end());
    return all;
  }
  /// Brings their ghosts up to date. Collective.
  void observe(bool with_momenta) const { state.refresh(arrays(with_momenta), Ghosts::rows_between_ranks); }

 private:
  static Block to_change(const SharedStorage& array) {
    array->begin_writing();
    return array->owned();
  }
};

/// The sums that follow the ScalarSums.
enum GaugeSum { electric_sum = scalar_sums, magnetic_sum, matter_sums };

}  // namespace templat::detail
