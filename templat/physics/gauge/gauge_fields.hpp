#pragma once

// Charged scalars and gauge fields. They share a group of arrays with the real scalars, since one kernel kicks them
// all.

#include "templat/physics/gauge/gauge_content.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

struct GaugeFields;

/// The kinetic functions and masses at one point, for each gauge field.
struct HomogeneousCouplings {
  std::vector<double> functions;
  std::vector<double> masses_squared;
  bool vary = false;  ///< One of them holds a scalar.
  bool has_function_on_axion = false;

  /// Those of fields without any.
  explicit HomogeneousCouplings(const GaugeContent& content)
      : functions(content.u1_fields + content.su2_fields, 1), masses_squared(functions.size()) {}
};

enum class CouplingPass {
  write,         ///< Writes the couplings to their arrays.
  begin_drift,   ///< Moves the real scalars by half a drift, and then does that.
  finish_drift,  ///< Does the rest of that drift.
};
/// The name that tuningPin knows.
inline constexpr const char* couplings_kernel = "couplings";

/// With more arrays, a useful tile does not fit in the scratch memory of every GPU. Such a model takes several passes.
constexpr bool is_worth_staging(const GaugeContent& content) {
  if (content.derived_arrays() == 0) return content.field_arrays() <= 32;
  return content.su2_fields == 0 && 2 * content.field_arrays() + content.couplings() * (2 + content.singlets) <= 27;
}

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
  // For a model with kinetic functions or masses. The first takes the potential's variables.
  std::function<HomogeneousCouplings(const std::vector<double>&)> homogeneous_couplings;
  std::function<KickKernel(const GaugeFields&, CouplingPass, const Drift&)> coupling_kernel;

  [[nodiscard]] HomogeneousCouplings couplings_at(const std::vector<double>& variables) const {
    return homogeneous_couplings ? homogeneous_couplings(variables) : HomogeneousCouplings(content);
  }
};

/// What a gauge field starts with, beside the electric field that its Gauss law demands.
enum class GaugeModes {
  none,
  electric_vacuum,  ///< Transverse vacuum modes in the electric field alone.
  massless_vacuum,  ///< In the potential too, with the frequencies of the continuum.
  vacuum,           ///< With the frequencies of the lattice and any mass, which gives it longitudinal modes too.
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
  /// The key axionReference. Without it, that is the number of the state that holds the axion's initial mean.
  std::optional<double> given_reference;
  double* initial_axion = nullptr;
  std::vector<GaugeModes> starts;  ///< For each gauge field.
  /// What is left to do once all sectors have added to the start. Until then, the links may hold their potentials C.
  bool start_turns_links = false;
  bool start_needs_gauss_laws = false;
  bool has_added_links = false;  ///< Those potentials are more than a vacuum.
  bool homogeneous_complex = false;
  NetworkStart complex_network = NetworkStart::none;
  bool wants_helicities = false;
  NetCharge net_charge = NetCharge::refuse;
  /// For each U(1) field, the number of the state that is taken from the charge in its Gauss law.
  std::vector<double*> backgrounds;
  Buffer phases;        ///< e dx for each charged field and U(1) field, in the precision of the fields.
  SetMoments measured;  ///< As `moments` lists them, from the last call of ScalarFields::measure.
  mutable std::uint64_t changes_when_derived = 0;  ///< Of the state, when the derived arrays were last written.

  [[nodiscard]] const Universe& universe() const { return scalars.universe; }
  [[nodiscard]] const Storages& fields() const { return group.fields; }
  [[nodiscard]] const Storages& momenta() const { return group.momenta; }
  [[nodiscard]] double u1_coupling(int charged, int u1_field) const {
    return u1_couplings[charged * content.u1_fields + u1_field];
  }

  [[nodiscard]] double axion_reference() const { return given_reference.value_or(*initial_axion); }
  [[nodiscard]] Storages coupling_arrays() const {
    return {group.scratch.begin(), group.scratch.begin() + content.couplings()};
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
  /// Brings their ghosts up to date, and the derived arrays with theirs. Collective.
  void observe(bool with_momenta) const;

 private:
  static Block to_change(const SharedStorage& array) {
    array->begin_writing();
    return array->owned();
  }
};

/// The sums that follow the ScalarSums.
enum GaugeSum { electric_sum = scalar_sums, magnetic_sum, matter_sums };

}  // namespace templat::detail
