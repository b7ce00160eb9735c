#include "templat/physics/gauge/field_parts.hpp"

#include "templat/cosmology/random_modes.hpp"
#include "templat/cosmology/sector.hpp"
#include "templat/lattice/site_sweep.hpp"
#include "templat/physics/gauge/coupling_passes.hpp"
#include "templat/physics/gauge/gauge_site.hpp"
#include "templat/physics/scalars/force.hpp"

namespace templat::detail {
namespace {

/// What is no multiple of an array.
enum class Derived { phase, phase_rate, norm_rate, logarithm };

/// `first` is the first array of the complex scalar or of the link.
template <typename T>
struct DerivedPart {
  ArraySet<T> fields;
  ArraySet<T> momenta;
  Index<3> strides;
  Derived which;
  int first;
  int part;
  double factor;

  KOKKOS_INLINE_FUNCTION double operator()(const Index<3>& site) const {
    const std::int64_t offset = offset_of(site, strides);
    const auto at = [&](const ArraySet<T>& set, int c) {
      return double{set.first[(first + c) * set.between + offset]};
    };
    if (which == Derived::logarithm) {
      const double sine =
          std::sqrt(at(fields, 1) * at(fields, 1) + at(fields, 2) * at(fields, 2) + at(fields, 3) * at(fields, 3));
      return sine == 0 ? 0 : factor * std::atan2(sine, at(fields, 0)) * at(fields, part) / sine;
    }
    const Complex<double> psi{at(fields, 0), at(fields, 1)};
    const Complex<double> pi{at(momenta, 0), at(momenta, 1)};
    if (norm_squared(psi) == 0) return 0;
    if (which == Derived::phase) return std::atan2(psi[1], psi[0]);
    return factor * (which == Derived::phase_rate ? cross(psi, pi) / norm_squared(psi)
                                                  : dot(psi, pi) / std::sqrt(norm_squared(psi)));
  }
};

class PartNames final : public UndemandingSector {
 public:
  PartNames(SectorSetup& setup, const GaugeFields& fields)
      : UndemandingSector(setup), fields_(fields), names_(setup.universe.names) {
    for (const FieldPart& part : parts_of(fields)) offer_part(part);
    for (int k = 0; k < fields.content.complex_scalars; ++k) offer_polar_parts(k);
    for (int g = 0; g < fields.content.u1_fields; ++g)
      if (const std::string name = concat("U1_", g, "_theta"); fields.content.with_mass.has(g))
        offer(name, {.array = name}, {});
  }

  /// A program reads and edits the parts by the same names, unless a sector has taken one.
  void prepare() override {
    for (const FieldPart& part : parts_of(fields_)) {
      if (part.is_colour || state().find(part.name) != nullptr || state().find("pi_" + part.name) != nullptr) continue;
      state().add_alias(part.name, fields_.group.field_names[part.array]);
      state().add_alias("pi_" + part.name, fields_.group.momentum_names[part.momentum]);
    }
  }

  void snapshot(const std::string& label, const Moment& moment, const TakeArray& take) override {
    if (!writers_.contains(label)) return;
    writers_.at(label)(moment.a);
    take({label, bench().transform.sites()});
  }

 private:
  /// Puts a variable into the sites of the transform.
  using Writer = std::function<void(double a)>;

  void offer(const std::string& name, SiteVariable variable, const Writer& writer) {
    variable.label = variable.group = "part." + name;
    writers_[variable.label] = writer;
    names_.offer(name, variable);
  }

  void offer_part(const FieldPart& part) {
    SiteVariable variable{.scalar = part.scalar, .is_value = part.scalar >= 0};
    if (!part.is_colour) variable.array = fields_.group.field_names[part.array];
    offer(part.name, variable, [this, part](double /*a*/) {
      const int link = fields_.content.link_array(part.link_axis);
      write(Derived::logarithm, link, part.array - link, -2 / (fields_.su2_coupling * universe().geometry.dx));
    });
    offer(part.name + "_dot", {.scalar = part.scalar}, [this, part](double a) {
      if (part.scalar < 0)
        return write_velocity(fields_, part.momentum, velocity_of(fields_, part, a), bench().transform.sites());
      set_sites(bench().transform.sites(), 0,
                {{velocity_of(fields_, part, a), fields_.momenta()[part.momentum]->owned()}});
    });
  }

  void offer_polar_parts(int k) {
    const int scalar = fields_.content.singlets + k;
    const std::string& name = fields_.scalars.names[scalar];
    const auto writer_of = [this, first = fields_.content.charged_array(k)](Derived which) {
      return [this, first, which](double a) { write(which, first, 0, scalar_velocity(universe())(a)); };
    };
    offer(name + "_phase", {.is_angle = true, .scalar = scalar, .is_value = true}, writer_of(Derived::phase));
    offer(name + "_phase_dot", {.scalar = scalar}, writer_of(Derived::phase_rate));
    offer(name + "_dot", {.scalar = scalar}, writer_of(Derived::norm_rate));
  }

  void write(Derived which, int first, int part, double factor) {
    const Block target = bench().transform.sites();
    in_precision(universe().precision, [&]<typename T>(T /*type*/) {
      const DerivedPart<T> value_at{ArraySet<T>::of(fields_.fields()),
                                    ArraySet<T>::of(fields_.momenta()),
                                    state().grid().strides,
                                    which,
                                    first,
                                    part,
                                    factor};
      for_each_index(
          "parts", state().sites().whole,
          Store<T, 3, DerivedPart<T>>{reinterpret_cast<T*>(target.data), to_index<3>(target.strides), value_at});
    });
  }

  const GaugeFields& fields_;
  FormulaNames& names_;
  std::map<std::string, Writer> writers_;  ///< By their labels.
};

template <typename T>
struct LinksFromPotentials {
  static constexpr int sums = 0;
  GaugeState<T> state;
  GaugeContent content;
  T weight;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    for (int axis = 0; axis < 3; ++axis)
      state.fields.store(
          content.link_array(axis), site,
          renormalised(exponential(in_all_lanes<Lanes<T>>(weight) * state.link(content, axis, site.offset))));
    return {};
  }
};

}  // namespace

std::vector<FieldPart> parts_of(const GaugeFields& fields) {
  const GaugeContent& content = fields.content;
  const std::string axes = "xyz";
  std::vector<FieldPart> parts;
  for (int k = 0; k < content.charged(); ++k)
    for (int c = 0; c < content.parts_of_charged(k); ++c) {
      const int scalar = content.singlets + k;
      const int array = content.charged_array(k) + c;
      parts.push_back({concat(fields.scalars.names[scalar], c % 2 == 0 ? "_re" : "_im",
                              k < content.complex_scalars ? "" : concat(1 + c / 2)),
                       array, array, scalar});
    }
  for (int g = 0; g < content.u1_fields; ++g)
    for (int i = 0; i < 3; ++i)
      parts.push_back({concat("U1_", g, "_A", axes[i]), content.u1_array(g, i), content.u1_array(g, i), -1, i});
  for (int b = 1; b <= 3 * content.su2_fields; ++b)
    for (int i = 0; i < 3; ++i)
      parts.push_back({concat("SU2_C", b, axes[i]), content.link_array(i) + b, content.link_momentum_array(i) + b - 1,
                       -1, i, true});
  return parts;
}

double velocity_of(const GaugeFields& fields, const FieldPart& part, double a) {
  if (part.scalar >= 0) return scalar_velocity(fields.universe())(a);
  return (part.is_colour ? -2 : fields.scalars.stretch(a)) * std::pow(a, fields.universe().units.alpha - 1);
}

void add_part_names(SectorSetup& setup, const GaugeFields& fields) { setup.add<PartNames>(fields); }

void make_links_from_potentials(const GaugeFields& fields) {
  const State& state = fields.state;
  mark_changed(fields.fields());
  in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
    const auto weight = static_cast<T>(-fields.su2_coupling * fields.universe().geometry.dx / 2);
    sweep_sites<T>("links.start", state.decomposition(), state.grid(), state.sites().whole,
                   LinksFromPotentials<T>{GaugeState<T>(fields), fields.content, weight});
  });
}

}  // namespace templat::detail
