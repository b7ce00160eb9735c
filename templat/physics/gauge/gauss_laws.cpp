#include "templat/physics/gauge/gauss_laws.hpp"

#include "templat/cosmology/random_modes.hpp"
#include "templat/io/text.hpp"
#include "templat/lattice/stencils.hpp"
#include "templat/numerics/semidefinite.hpp"
#include "templat/physics/gauge/gauge_quantities.hpp"
#include "templat/physics/gauge/mean_charges.hpp"

namespace templat::detail {
namespace {

struct DivideByLaplacian {
  std::int64_t side;
  double shift;
  double scale;

  template <typename T>
  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& n, Kokkos::complex<T>& mode) const {
    const double eigenvalue = lattice_k_squared(n, side);
    mode *= static_cast<T>(eigenvalue == 0 ? 0 : scale / (eigenvalue + shift));
  }
};

/// Puts into `target` the solution x of (shift - laplacian) x = the sites of the transform, in lattice units. It leaves
/// out their mean.
template <typename T>
void invert_laplacian(Workbench& bench, FieldStorage& target, double shift = 0) {
  const Geometry& geometry = bench.universe.geometry;
  bench.transform.forward();
  for_each_mode<T, 3>("gauss.invert", bench.transform, DivideByLaplacian{geometry.side, shift, 1 / geometry.sites()});
  bench.transform.backward();
  target.begin_writing();
  copy_block(target.owned(), bench.transform.sites());
}

/// Adds `weight` times the forward differences of `potential` to the three arrays from `first` on.
template <typename T>
void add_gradient(const State& state, const Storages& arrays, int first, double weight,
                  const SharedStorage& potential) {
  for (int axis = 0; axis < 3; ++axis) {
    Field<T, 3> part(state.lattice(), arrays[first + axis]);
    part += weight * forward_difference(Field<T, 3>(state.lattice(), potential), axis);
  }
}

template <typename T>
void write_u1_residual(Workbench& bench, const GaugeFields& fields, int g) {
  fields.observe(true);
  write_quantities<T>(fields.state, U1Quantities<T>::of(fields, g), {{U1Quantities<T>::residual, 1}},
                      bench.transform.sites());
}

/// Adds the electric field of the charge that is left over, screened by a mass in lattice units.
template <typename T>
void add_field_of_residual(Workbench& bench, const GaugeFields& fields, int g, const SharedStorage& potential,
                           double mass_squared = 0) {
  write_u1_residual<T>(bench, fields, g);
  invert_laplacian<T>(bench, *potential, mass_squared);
  add_gradient<T>(fields.state, fields.momenta(), fields.content.u1_array(g), -bench.universe.geometry.dx, potential);
}

template <typename T>
void solve_u1_laws(Workbench& bench, const GaugeFields& fields) {
  const SharedStorage potential = bench.borrow();
  for (int g = 0; g < fields.content.u1_fields; ++g)
    for (int round = 0; round < 2; ++round) {  // The second removes the rounding of the first.
      if (fields.content.with_mass.has(g)) {
        write_u1_residual<T>(bench, fields, g);
        const Block momentum = fields.momentum(fields.content.theta_array(g));
        set_sites(momentum, 0, {{1, momentum}, {-1, bench.transform.sites()}});
      } else {
        add_field_of_residual<T>(bench, fields, g, potential);
      }
    }
}

/// carried_over(link, colour) - colour, which keeps its digits for a link near 1.
template <typename V>
KOKKOS_FORCEINLINE_FUNCTION Su2<V> turn_by(const Su2<V>& link, const Su2<V>& colour) {
  const Su2<V> axis{V{}, link[1], link[2], link[3]};
  return (axis * colour - colour * axis) * dagger(link);
}

/// With the covariant forward differences D of a colour field: writes minus its Laplacian, or else adds `weight` times
/// D to the momenta of the links.
template <typename T, bool Pushes>
struct CovariantDifferences {
  using V = Lanes<T>;
  static constexpr int sums = 0;
  GaugeState<T> state;
  GaugeContent content;
  ArrayList<T, 3> field;
  ArrayList<T, 3> result;
  T weight;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    const Su2<V> here = colour_at(field, 0, site.offset);
    Su2<V> total{};
    for (int i = 0; i < 3; ++i) {
      const Su2<V> next = colour_at(field, 0, site.offset + site.up[i]);
      const Su2<V> ahead = (next - here) + turn_by(state.link(content, i, site.offset), next);
      if constexpr (Pushes) {
        const Su2<V> pushed = state.link_momentum(content, i, site.offset) + in_all_lanes<V>(weight) * ahead;
        for (int b = 0; b < 3; ++b) state.momenta.store(content.link_momentum_array(i) + b, site, pushed[b + 1]);
      } else {
        const Su2<V> link = state.link(content, i, site.offset + site.down[i]);
        const Su2<V> behind = (here - colour_at(field, 0, site.offset + site.down[i])) + turn_by(link, here);
        total = total + (behind - ahead) + turn_by(dagger(link), behind);
      }
    }
    if constexpr (!Pushes)
      for (int b = 0; b < 3; ++b) result.store(b, site, total[b + 1]);
    return {};
  }
};

/// Solves the law of SU(2) by conjugate gradients. The plain Laplacian, with a mass for the roughness of the links, is
/// the preconditioner, so one iteration is enough where all links are 1. The uniform part has one of its own, since
/// links that commute cannot screen their own colour.
template <typename T>
class ColourSolver {
 public:
  ColourSolver(Workbench& bench, const GaugeFields& fields) : bench_(bench), fields_(fields), state_(fields.state) {}

  /// No solution removes the `rounding` of the charge.
  void solve(double rounding) {
    const double dx = bench_.universe.geometry.dx;
    find_residual();
    // Where the law holds already, the residual is the rounding of its terms.
    const int momenta = fields_.content.link_momentum_array();
    const double size = std::sqrt(std::max(product_of(residual_, residual_),
                                           sum_of_means(fields_.momenta(), fields_.momenta(), momenta, 9) / (dx * dx)));
    const auto relative_residual = [&] {
      const double left = std::sqrt(product_of(residual_, residual_));
      return left <= rounding ? 0 : left / size;
    };
    const Matrix masses = uniform_masses();
    double last_product = 0;
    for (std::int64_t step = 0; step < 200 + 40 * bench_.universe.geometry.side; ++step) {
      if (const double left = relative_residual(); !(left > aim) || left > diverged) break;
      precondition(masses);
      const double product = product_of(residual_, image_);
      combine(direction_, step == 0 ? 0 : product / last_product, 1, image_);
      last_product = product;
      sweep<false>(0);
      const double length = product / product_of(direction_, image_);
      if (!(length > 0 && std::isfinite(length))) break;
      sweep<true>(-length * dx);
      combine(residual_, 1, -length, image_);
    }
    find_residual();
    if (const double left = relative_residual(); !(left <= tolerance))
      throw InputError(
          "the Gauss law of SU(2) has no solution for this start: its residual stays at ", format_number(left, 2),
          " of its terms. The charge has a part that these links cannot screen. Make the start neutral, or leave "
          "out the starts of the potentials SU2_C and use netCharge = remove.");
  }

 private:
  using Matrix = std::vector<std::vector<long double>>;

  static constexpr double tolerance = sizeof(T) == sizeof(float) ? 1e-4 : 1e-10;
  static constexpr double aim = tolerance / 100;
  static constexpr double diverged = 1e6;

  void find_residual() {
    fields_.observe(true);
    for (int b = 0; b < 3; ++b)
      write_quantities<T>(state_, Su2Quantities<T>::of(fields_, 0), {{Su2Quantities<T>::first_residual + b, 1}},
                          residual_[b]->owned());
  }

  /// The mean square of the differences of a uniform colour field x is that of 2 u cross x, for the links' parts u in
  /// the algebra. This is its matrix.
  [[nodiscard]] Matrix uniform_masses() const {
    Matrix masses(3, std::vector<long double>(3));
    for (int i = 0; i < 3; ++i) {
      const SharedStorage* const u = &fields_.fields()[fields_.content.link_array(i) + 1];
      for (int b = 0; b < 3; ++b)
        for (int c = 0; c < 3; ++c)
          masses[b][c] += b == c ? 4 * (mean_product(state_, u[(b + 1) % 3], u[(b + 1) % 3]) +
                                        mean_product(state_, u[(b + 2) % 3], u[(b + 2) % 3]))
                                 : -4 * mean_product(state_, u[b], u[c]);
    }
    return masses;
  }

  void precondition(const Matrix& masses) {
    std::vector<long double> means(3);
    for (int b = 0; b < 3; ++b) means[b] = mean(Field<T, 3>(state_.lattice(), residual_[b]));
    const std::vector<long double> uniform = solve_semidefinite(masses, means, tolerance);
    for (int b = 0; b < 3; ++b) {
      copy_block(bench_.transform.sites(), residual_[b]->owned());
      invert_laplacian<T>(bench_, *image_[b], static_cast<double>(masses[0][0] + masses[1][1] + masses[2][2]) / 3);
      set_sites(image_[b]->owned(), static_cast<double>(uniform[b]), {{1, image_[b]->owned()}});
    }
  }

  [[nodiscard]] double sum_of_means(const Storages& one, const Storages& other, int first, int count) const {
    double sum = 0;
    for (int c = first; c < first + count; ++c) sum += mean_product(state_, one[c], other[c]);
    return sum;
  }

  [[nodiscard]] double product_of(const Storages& one, const Storages& other) const {
    return sum_of_means(one, other, 0, 3);
  }

  static void combine(const Storages& target, double kept, double weight, const Storages& added) {
    mark_changed(target);
    for (int b = 0; b < 3; ++b) {
      std::vector<WeightedArray> terms{{weight, added[b]->owned()}};
      if (kept != 0) terms.push_back({kept, target[b]->owned()});
      set_sites(target[b]->owned(), 0, terms);
    }
  }

  template <bool Pushes>
  void sweep(double weight) {
    state_.refresh(direction_, Ghosts::rows_between_ranks);
    if (Pushes) mark_changed(fields_.momenta());
    sweep_sites<T>(
        "gauss.colour", state_.decomposition(), state_.grid(), state_.sites().whole,
        CovariantDifferences<T, Pushes>{GaugeState<T>(fields_), fields_.content, ArrayList<T, 3>::of(direction_),
                                        ArrayList<T, 3>::of(image_), static_cast<T>(weight)});
  }

  Workbench& bench_;
  const GaugeFields& fields_;
  State& state_;
  Storages residual_ = bench_.borrow(3);
  Storages direction_ = bench_.borrow(3);
  Storages image_ = bench_.borrow(3);  ///< Of the residual under the preconditioner, and then of the direction.
};

/// Multiplies a complex number by exp(i weight * angle).
template <typename T>
struct TurnPhase {
  T* real;
  T* imaginary;
  const T* angle;
  Index<3> strides;
  double weight;

  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& site) const {
    const std::int64_t at = offset_of(site, strides);
    const Complex<double> turned = unit_phase(weight * angle[at]) * Complex<double>{real[at], imaginary[at]};
    real[at] = static_cast<T>(turned[0]);
    imaginary[at] = static_cast<T>(turned[1]);
  }
};

/// A += grad lambda and theta += lambda, with laplacian(lambda) = -div A. Returns lambda / dx.
template <typename T>
SharedStorage remove_divergence(Workbench& bench, const GaugeFields& fields, int g) {
  const State& state = fields.state;
  const GaugeContent& content = fields.content;
  const auto potential = [&](int axis) {
    return Field<T, 3>(state.lattice(), fields.fields()[content.u1_array(g, axis)]);
  };
  SharedStorage lambda_over_dx = bench.borrow();
  Field<T, 3>(state.lattice(), lambda_over_dx) = backward_difference(potential(0), 0) +
                                                 backward_difference(potential(1), 1) +
                                                 backward_difference(potential(2), 2);
  copy_block(bench.transform.sites(), lambda_over_dx->owned());
  invert_laplacian<T>(bench, *lambda_over_dx);
  add_gradient<T>(state, fields.fields(), content.u1_array(g), 1, lambda_over_dx);
  if (content.with_mass.has(g)) {
    const Block theta = fields.field(content.theta_array(g));
    set_sites(theta, 0, {{1, theta}, {bench.universe.geometry.dx, lambda_over_dx->owned()}});
  }
  return lambda_over_dx;
}

/// That, and psi *= exp(i e lambda).
template <typename T>
void take_to_coulomb_gauge_as(Workbench& bench, const GaugeFields& fields, int g) {
  const State& state = fields.state;
  const GaugeContent& content = fields.content;
  const SharedStorage lambda_over_dx = remove_divergence<T>(bench, fields, g);
  const auto data_of = [](const Block& block) { return reinterpret_cast<T*>(block.data); };
  for (int k = 0; k < content.charged(); ++k)
    for (int c = content.charged_array(k); c < content.charged_array(k + 1); c += 2)
      for (const auto array : {&GaugeFields::field, &GaugeFields::momentum})
        for_each_index(
            "gauge.turn", state.sites().whole,
            TurnPhase<T>{data_of((fields.*array)(c)), data_of((fields.*array)(c + 1)), data_of(lambda_over_dx->owned()),
                         state.grid().strides, fields.u1_coupling(k, g) * bench.universe.geometry.dx});
}

/// The mean size of the charge of each generator, as MeanCharges lists them.
template <typename T>
std::vector<double> sizes_of_charges(const GaugeFields& fields) {
  fields.observe(true);
  std::vector<double> sizes;
  sizes.reserve(fields.content.u1_fields + 3);
  for (int g = 0; g < fields.content.u1_fields; ++g)
    sizes.push_back(moments_of<T>(fields.state, U1Quantities<T>::of(fields, g))[VectorQuantity::gauss_right].mean);
  if (fields.content.su2_fields > 0)
    sizes.insert(sizes.end(), 3,
                 moments_of<T>(fields.state, Su2Quantities<T>::of(fields, 0))[VectorQuantity::gauss_right].mean);
  return sizes;
}

double rounding_of_colours(const GaugeFields& fields) {
  if (fields.content.su2_fields == 0) return 0;
  const MeanCharges charges(fields, MeanCharges::Of::those_and_colours);
  double sum = 0;
  for (int a = fields.content.u1_fields; a < charges.count(); ++a) sum += charges.rounding(a);
  return sum;
}

void treat_net_charge(const GaugeFields& fields, const std::vector<double>& sizes, bool with_colours) {
  constexpr double negligible = 1e-10;
  const auto which = with_colours ? MeanCharges::Of::those_and_colours : MeanCharges::Of::massless_u1_fields;
  const MeanCharges charges(fields, which);
  for (int a = 0; a < charges.count(); ++a) {
    if (!(std::abs(charges.mean(a)) > std::max(negligible * sizes[a], charges.rounding(a)))) continue;
    const bool is_u1 = a < fields.content.u1_fields;
    if (fields.net_charge == NetCharge::remove) {
      // Each turn removes what the rounding of the last has left.
      for (int round = 0; round < 4; ++round) MeanCharges(fields, which).turn_to_backgrounds();
      return;
    }
    if (fields.net_charge == NetCharge::refuse || !is_u1)
      throw InputError("the start gives ", is_u1 ? concat("U1_", a) : "SU(2)", " the mean charge ",
                       format_number(charges.mean(a), 3),
                       ", and the Gauss law has no solution for that in a periodic box. Set netCharge = remove to "
                       "cancel it by a uniform rotation of the charged fields",
                       is_u1 ? ", or netCharge = background to balance it with a uniform background." : ".");
    *fields.backgrounds[a] = charges.mean(a);
  }
}

}  // namespace

void solve_gauss_laws(Workbench& bench, const GaugeFields& fields, bool has_trivial_links) {
  in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
    const double first_rounding = rounding_of_colours(fields);
    treat_net_charge(fields, sizes_of_charges<T>(fields), has_trivial_links);
    solve_u1_laws<T>(bench, fields);
    if (fields.content.su2_fields > 0)
      ColourSolver<T>(bench, fields).solve(first_rounding + rounding_of_colours(fields));
  });
  bench.lent.clear();
}

void prepare_massive_field(Workbench& bench, const GaugeFields& fields, int g, double mass_squared) {
  in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
    if (fields.content.charged() > 0) remove_divergence<T>(bench, fields, g);
    add_field_of_residual<T>(bench, fields, g, bench.borrow(), mass_squared * std::pow(bench.universe.geometry.dx, 2));
  });
  bench.lent.clear();
}

void restore_gauss_laws(Workbench& bench, const GaugeFields& fields) {
  if (fields.content.u1_fields == 0) return;
  in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) { solve_u1_laws<T>(bench, fields); });
  bench.lent.clear();
}

void take_to_coulomb_gauge(Workbench& bench, const GaugeFields& fields) {
  in_precision(bench.universe.precision, [&]<typename T>(T /*type*/) {
    for (int g = 0; g < fields.content.u1_fields; ++g) take_to_coulomb_gauge_as<T>(bench, fields, g);
  });
}

}  // namespace templat::detail
