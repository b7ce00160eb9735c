#include "laboratory.hpp"
#include "physics/plain_evolver.hpp"
#include "templat/model/compiled_model.hpp"

namespace templat::test {
namespace {

using namespace detail;

struct ThreeFields {
  static constexpr int scalars = 3;

  ThreeFields() = default;
  explicit ThreeFields(ModelSetup& setup) { setup.set_units({0.5, planck_mass, 1}); }

  template <typename Real>
  KOKKOS_INLINE_FUNCTION auto potential(const Array<Real, scalars>& f) const {
    return terms(pow<4>(f[0]) / 4 + pow<2>(f[1] - f[2]), 3 * pow<2>(f[0] * f[2]));
  }
};

[[maybe_unused]] const bool three_fields_are_registered = [] {
  registered_models()["three_fields"].make = make_model<ThreeFields>;
  registered_models()["three_fields_marching"].make = make_model<ThreeFields, true>;
  return true;
}();

/// `native` is the back end's own kernel, in place. On a CPU the other two run the GPU's kernel.
enum class Method { native, march_in_place, march_with_copy };

struct Trial {
  Index<3> extents;
  std::string scheme = "LF";
  Expansion::Kind expansion = Expansion::Kind::self_consistent;
  Method method = Method::native;
  Index<3> rank_grid{};
  bool on_one_rank = false;
  bool interrupted = false;
  int steps = 6;
  int ghost_width = 1;
};

constexpr double dx = 0.7;
constexpr double dt = 0.03;

Expansion expansion_of(const Trial& trial) {
  return {.kind = trial.expansion, .units = {0.5, planck_mass, 1}, .initial_rate = 0.4};
}

template <typename T>
void fill(Field<T, 3>& field, int number) {
  field = 0.2 * number + 0.3 * gaussian_noise(field.lattice(), "sweep", std::to_string(number));
}

/// Each field's mean against noise, which any wrong site changes, then a and a'.
template <typename T>
double fingerprint(const Field<T, 3>& field) {
  return mean(field * uniform_noise(field.lattice(), "weights"));
}

template <typename T>
std::vector<double> plain_result(const Trial& trial) {
  PlainEvolver<ThreeFields, T, 3> plain({}, Lattice<3>(trial.extents), dx, expansion_of(trial));
  for (int f = 0; f < 3; ++f) {
    fill(plain.phi[f], f);
    fill(plain.pi[f], -f - 1);
  }
  plain.a_dot = 0.4;
  plain.evolve(scheme_named(trial.scheme), dt, trial.steps);
  std::vector<double> result{plain.a, expansion_of(trial).is_prescribed() ? 0 : plain.a_dot};
  for (int f = 0; f < 3; ++f) result.insert(result.end(), {fingerprint(plain.phi[f]), fingerprint(plain.pi[f])});
  return result;
}

template <typename T>
std::vector<double> fast_result(const Trial& trial) {
  const Lattice<3> lattice(trial.extents, trial.on_one_rank ? alone() : Communicator(), trial.rank_grid);
  const Laboratory lab(trial.method == Method::native ? "three_fields" : "three_fields_marching",
                       concat("N=4;kCutOff=0;initial_amplitudes=0 0 0;dx=", dx, ";dt=", dt,
                              ";precision=", std::is_same_v<T, float> ? "float" : "double"),
                       alone(), [&](Plan& plan) {
                         plan.footprint.lattice = lattice;
                         plan.footprint.spare_bytes = trial.method == Method::march_with_copy ? 1 : 0;
                         plan.footprint.ghost_width = trial.ghost_width;
                       });
  State& arrays = lab.matter->state;
  Engine& fields = lab.matter->engine();
  for (int f = 0; f < 3; ++f) {
    fill(arrays.field<T>(concat("scalar_", f)), f);
    fill(arrays.field<T>(concat("pi_scalar_", f)), -f - 1);
  }

  Evolver evolver(fields, expansion_of(trial), scheme_named(trial.scheme), {{0, dt, 0}, 1, 0.4, 0});
  for (int step = 1; step < trial.steps; ++step)
    evolver.step(!trial.interrupted ? Then::go_on : step % 2 == 0 ? Then::save : Then::measure);
  evolver.step(Then::save);
  // Handing the state to a Verlet evolver brings leapfrog's momenta level.
  const EvolverState state = Evolver(fields, expansion_of(trial), scheme_named("VV2"), evolver.state()).state();
  std::vector<double> result{state.a, expansion_of(trial).is_prescribed() ? 0 : state.a_dot};
  for (int f = 0; f < 3; ++f)
    for (const char* stem : {"scalar_", "pi_scalar_"}) result.push_back(fingerprint(arrays.field<T>(concat(stem, f))));
  return result;
}

/// Rows that the wide loads divide and do not divide, a plane, and a line.
const std::vector<Index<3>> shapes{{9, 7, 36}, {4, 5, 19}, {10, 1, 12}, {21, 1, 1}};

}  // namespace

TEST_CASE_TEMPLATE("every fast path equals the plain evolver to rounding", T, float, double) {
  const auto check = [](Trial trial) {
    CAPTURE(trial.scheme);
    CAPTURE(trial.extents[0]);
    const std::vector<double> expected = plain_result<T>(trial);
    for (const Method method : {Method::native, Method::march_in_place, Method::march_with_copy}) {
      trial.method = method;
      CHECK(relative_difference(fast_result<T>(trial), expected) < 30 * std::numeric_limits<T>::epsilon());
    }
  };
  for (const Index<3>& extents : shapes) check({extents});
  for (const char* scheme : {"LF", "VV2", "VV4", "PV2", "PV4"})
    for (const auto kind : {Expansion::Kind::self_consistent, Expansion::Kind::fixed, Expansion::Kind::none})
      check({shapes[1], scheme, kind});
}

TEST_CASE_TEMPLATE("ranks, buffers and pauses change no bit", T, float, double) {
  const std::int64_t ranks = Communicator().size();
  for (const Index<3>& extents : shapes)
    for (const Method method : {Method::native, Method::march_with_copy}) {
      CAPTURE(extents[0]);
      const std::vector<double> expected = fast_result<T>({.extents = extents, .method = method, .on_one_rank = true});
      CHECK(fast_result<T>({.extents = extents, .method = method}) == expected);
      if (method == Method::march_with_copy)
        CHECK(fast_result<T>({.extents = extents, .method = Method::march_in_place}) == expected);
      if (extents[1] == 1) continue;
      for (const Index<3>& grid : {Index<3>{ranks, 1, 1}, Index<3>{ranks == 4 ? 2 : 1, ranks == 4 ? 2 : ranks, 1}})
        CHECK(fast_result<T>({.extents = extents, .method = method, .rank_grid = grid}) == expected);
    }
  for (const char* scheme : {"LF", "VV4", "PV4"})
    CHECK(fast_result<T>({.extents = shapes[0], .scheme = scheme, .interrupted = true}) ==
          fast_result<T>({.extents = shapes[0], .scheme = scheme}));
}

TEST_CASE_TEMPLATE("several steps in a pass have the bits of single ones, in any dimension", T, float, double) {
  const std::int64_t ranks = Communicator().size();
  for (const Index<3>& extents : {Index<3>{17, 9, 13}, Index<3>{18, 1, 12}, Index<3>{21, 1, 1}})
    for (const Method method : {Method::native, Method::march_with_copy}) {
      Trial trial{
          .extents = extents, .expansion = Expansion::Kind::fixed, .method = method, .interrupted = true, .steps = 13};
      const std::vector<double> expected = fast_result<T>(trial);
      trial.interrupted = false;
      trial.ghost_width = 4;
      trial.rank_grid = ranks == 4 && extents[1] > 1 ? Index<3>{2, 2, 1} : Index<3>{ranks, 1, 1};
      const bool marches = on_gpu || method != Method::native;
      // Four steps of three fields in double do not fit in a GPU's registers.
      for (const int depth : {1, 2, marches && sizeof(T) == sizeof(double) ? 2 : 4}) {
        const TuningScope pinned(false, {{steps_kernel, concat("depth=", depth)}});
        CHECK(fast_result<T>(trial) == expected);
        // Without a second copy, a GPU takes one step at a time.
        CHECK(unused_pins().empty() == (!on_gpu || method == Method::march_with_copy));
      }
    }
}

TEST_CASE_TEMPLATE("every launch that the tuner can choose for a sweep gives the same bits", T, float, double) {
  const Index<3> extents{9, 11, 76};
  const Tile shape = Lattice<3>(extents).decomposition()->largest_local();
  for (const Method method : {Method::native, Method::march_with_copy}) {
    const std::vector<double> expected = fast_result<T>({.extents = extents, .method = method});
    const Choices choices =
        on_gpu || method != Method::native
            ? march_tiles({shape[0], shape[1], shape[2] / march_width(shape[2], sizeof(T))}, most_march_lanes)
            : row_blocks(shape[1], 1);
    // One rank tries them all. More take a sample, which is enough to test how tiles meet the halo.
    for (std::size_t i = 0; i < choices.labels().size();
         i += Communicator().size() == 1 || choices.labels().size() < 9 ? 1 : 13) {
      pin_tuning("scalars.sweep", concat(choices.variable(), "=", choices.labels()[i]));
      CHECK(fast_result<T>({.extents = extents, .method = method}) == expected);
      CHECK(unused_pins().empty());
      remove_pins();
    }
  }
}

}  // namespace templat::test
