#pragma once

// What is known of the scalars and their potential without a lattice.

#include "templat/cosmology/keys/input.hpp"
#include "templat/numerics/eigensystem.hpp"
#include "templat/physics/scalars/scalar_content.hpp"
#include "templat/physics/scalars/scalar_model.hpp"
#include "templat/spectral/transform.hpp"

namespace templat::detail {

/// What a model has stated about its scalars.
struct ScalarFacts {
  ScalarContent content;
  bool is_alone = true;  ///< The model has no field but real scalars.
  std::shared_ptr<const ScalarModel> model;
  std::vector<double> amplitudes;  ///< In GeV. Of the real scalars, and then of the norms of the charged ones.
  std::vector<double> momenta;     ///< In GeV^2.
  /// For each real scalar, or none at all. Until their key is read, 1 where it couples to the curvature.
  std::vector<double> xis;
  /// For a model that starts on a hilltop: the potential's first argument in the vacuum, where its masses count.
  std::optional<double> vacuum;
  /// The complex scalars whose potential depends on more than their norm. They must have no charge.
  std::vector<int> with_parts;
  bool declares_defects = false;  ///< The keys of the run do.
};

std::vector<Key> homogeneous_keys();
/// Reads those keys, for the content of `scalars`. A model's constructor needs their values for its units.
void read_homogeneous_start(Parameters& parameters, ScalarFacts& scalars);

/// Variances of a field and of its time derivative in cosmic time, against k.
struct ExternalSpectrum {
  std::vector<double> k;
  std::vector<double> field;
  std::vector<double> derivative;
};

/// A Gaussian field from which defects form.
enum class NetworkStart { none, correlated, white };

/// One component of such a field.
struct NetworkPart {
  NetworkStart kind;
  double share;  ///< Of the variance.
  bool cuts_off = true;
};

/// The lattice means through which real scalars couple to the curvature, in the order of the state's sums. Each is a
/// sum over the fields of xi times pi^2 / 2, (grad phi)^2 / 2, phi dV/dphi, phi^2, phi pi and (6 xi - 1) phi^2.
enum CoupledSum { xi_kinetic, xi_gradient, xi_virial, xi_square, xi_product, xi_trace_square, coupled_sums };
/// The first sums of the state.
enum ScalarSum { kinetic_sum, gradient_sum, potential_sum, scalar_sums };

void add_coupled_matter(const double* sums, double a, MeanMatter& matter);

struct ScalarPhysics : ScalarFacts {
  const Universe& universe;
  std::vector<std::string> names;  ///< Of the real scalars, and then of the charged ones.

  // The start of the real scalars.
  std::vector<std::optional<ExternalSpectrum>> external;  ///< Where one is absent, the field starts in its vacuum.
  bool has_default_start = true;
  bool homogeneous = false;
  bool has_bunch_davies = false;  ///< Another sector then draws the vacuum.
  bool first_is_homogeneous = false;
  NetworkStart network = NetworkStart::none;  ///< What ICtype_S says.
  std::map<int, NetworkPart> network_parts;   ///< By the arrays that start so.
  /// Of the homogeneous value and momentum of each complex scalar.
  std::vector<double> phases;

  // Other sectors that act on the scalars set the rest.
  /// The factor of the couplings at a scale factor.
  std::function<double(double a)> stretch = [](double /*a*/) { return 1.0; };
  bool stretches_itself = false;  ///< The potential holds that factor in the terms that its model has chosen.
  /// For each variable, whether a gauge field couples to it.
  std::vector<bool> is_charged;
  /// The largest mass squared that the scalars give to vector fields, from the potential's arguments.
  std::function<double(const std::vector<double>&)> vector_mass_squared;
  bool has_vectors = false;
  double chiral_coupling = 0;  ///< Of the first scalar to a vector field.
  /// Leaves one component of a network in the transform's sites.
  std::function<void(Transform&, const NetworkPart&, const std::string& name)> draw_network;

  [[nodiscard]] double potential_factor(double a) const { return stretches_itself ? 1 : stretch(a); }

  [[nodiscard]] bool fluctuates(int singlet) const {
    return universe.allows_fluctuations() && !homogeneous && !has_bunch_davies &&
           !(singlet == 0 && first_is_homogeneous);
  }
  [[nodiscard]] bool starts_in_vacuum(int singlet) const {
    return fluctuates(singlet) && !network_parts.contains(singlet) && !external[singlet];
  }

  // The homogeneous start. The fields are the real scalars, and then the norms of the charged ones.
  [[nodiscard]] double initial_phi(int field) const { return amplitudes[field] / universe.units.f_star; }
  [[nodiscard]] double initial_pi(int field, double a) const {
    return a * a * a * momenta[field] / (universe.units.f_star * universe.units.omega_star);
  }
  /// Part `c` of charged field `k`, where its norm is `norm` and its direction that of the start.
  [[nodiscard]] double part_of(int k, int c, double norm) const;
  /// As ScalarContent::variables lists them.
  [[nodiscard]] std::vector<double> initial_variables() const;
  /// Those of the potential, for a complex scalar in the direction of its start.
  [[nodiscard]] std::vector<double> arguments_for(const std::vector<double>& variables) const;
  [[nodiscard]] HomogeneousPotential initial_potential() const { return model->at(arguments_for(initial_variables())); }
  /// The mass squared of one part of a charged field at the start: half the second derivative of V by that part.
  [[nodiscard]] double initial_mass_squared(int k, int c) const;
  [[nodiscard]] double initial_metric(int field) const {
    return content.has_metric == 0 ? 1 : initial_potential().metric[content.metric_entry(field, field)];
  }
  /// Whether the kick works out the metric by itself, and so reads no array of it.
  [[nodiscard]] bool stages_metric() const {
    return content.has_metric > 0 && model->marches() && content.can_stage_metric();
  }
  /// With a full metric G: the masses squared and the vectors e with V'' e = m^2 G e and e G e = 1, at those values.
  /// Any `curvatures` take the place of the diagonal of V''. The masses are NaN unless G is positive.
  [[nodiscard]] Eigensystem normal_modes(const std::vector<double>& phi,
                                         const std::vector<double>& curvatures = {}) const;
  void add_homogeneous_matter(double a, MeanMatter& matter) const;
  [[nodiscard]] MeanMatter homogeneous_matter(double a) const {
    MeanMatter matter;
    add_homogeneous_matter(a, matter);
    return matter;
  }

  /// Of each real scalar, of the norm of each charged one, and then of any vector fields. With a full metric they are
  /// those of the normal modes.
  [[nodiscard]] std::vector<double> masses_squared(const std::vector<double>& variables) const;
  [[nodiscard]] std::vector<double> initial_masses_squared() const;
};

/// A key such as friction.phi.
struct KeyOfField {
  std::string key;
  int field;
  bool derivative;
};

/// The keys STEM.NAME that are given, and with `derivatives` those that end in _dot. Their `field` is the position
/// among the names.
std::vector<KeyOfField> keys_of_fields(Parameters& parameters, const std::vector<std::string>& names,
                                       const std::string& stem, bool derivatives);

}  // namespace templat::detail
