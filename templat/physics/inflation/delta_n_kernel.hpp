#pragma once

// The kernel of delta N. Each site is a universe of its own, with
//   dphi/dN = v / H,  dv/dN = -3 v - (dV/dphi) / H,  H^2 = gravity (v^2 / 2 + V) / 3,
// and runs until it reaches a surface. It stays in registers all the way.

#include "templat/physics/inflation/inflation_kernels.hpp"

namespace templat::detail {

/// Of a surface's program, for the variables of one site. They lie `stride` apart.
[[gnu::noinline]] KOKKOS_FUNCTION inline double value_of_surface(const Instruction* program, int length,
                                                                 const double* variables, int stride) {
  double stack[Formula::most_pending + 1];
  int top = -1;
  for (const Instruction* next = program; next < program + length; ++next) {
    if (next->operation == Operation::unary) {
      stack[top] = value_after(static_cast<UnaryStep>(next->which), stack[top]);
    } else if (next->operation == Operation::square) {
      stack[top] *= stack[top];
    } else if (next->operation == Operation::binary) {
      --top;
      stack[top] = value_after(static_cast<BinaryStep>(next->which), stack[top], stack[top + 1]);
    } else {
      stack[++top] = next->operation == Operation::number ? next->value : variables[next->which * stride];
    }
  }
  return stack[0];
}

/// Chooses the steps of one site. It takes whole ones while the surface's function stays above 0. The length of the
/// last is then found by the Illinois method, which keeps the root between two bounds.
struct Crossing {
  static constexpr double tolerance = 1e-12;
  static constexpr int most_trials = 200;

  double length;        ///< Of the step to try next.
  double value_before;  ///< Above 0.
  double value_after = 0;
  double before = 0;
  double after = 0;  ///< 0 until a step has crossed.
  int trials = 0;
  int last_side = 0;
  bool is_done = false;
  double efolds = 0;

  /// Takes the function's value after that step. Returns whether the site is to go on from there.
  KOKKOS_FORCEINLINE_FUNCTION bool take(double value, double so_far, double most) {
    if (is_done) return false;
    if (after == 0 && value > 0 && so_far + length < most) return true;
    if (!(value <= 0) && (after == 0 || !(value > 0))) return end_with(SeparateUniverses::trapped);
    const int side = value > 0 ? 1 : -1;
    if (side == last_side) (side > 0 ? value_after : value_before) /= 2;
    last_side = side;
    (side > 0 ? before : after) = length;
    (side > 0 ? value_before : value_after) = value;
    if (after - before < tolerance || ++trials == most_trials) {
      const double total = so_far + (before + after) / 2;
      return end_with(total > most ? SeparateUniverses::trapped : total);
    }
    // A function that stays at 0 says nothing of where it got there.
    const double share =
        value_after == 0 || trials > most_trials / 2 ? 0.5 : value_before / (value_before - value_after);
    length = smaller(larger(before + share * (after - before), before + tolerance / 4), after - tolerance / 4);
    return false;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool end_with(double result) {
    efolds = result;
    is_done = true;
    length = 0;
    return false;
  }
};

/// `Slopes` is as in gravity_kernels.hpp. A work item is one set of lanes of a row.
template <typename Slopes>
class CountEfolds {
  using V = Lanes<double>;
  static constexpr int lanes = lane_count<double>;
  static constexpr int most_fields = Slopes::most_fields;
  static constexpr int stages = 5;

 public:
  CountEfolds(const Slopes& slopes, const SeparateUniverses& universes) : slopes_(slopes), given_(universes) {
    std::copy_n(scheme_named("RK4_5").stages.begin(), stages, weights_.values);
  }

  [[nodiscard]] std::int64_t items() const {
    return given_.extents[0] * given_.extents[1] * divide_up(given_.extents[2], lanes);
  }

  TEMPLAT_FLATTEN KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    const std::int64_t in_row = divide_up(given_.extents[2], lanes);
    const std::int64_t x = item % in_row * lanes;
    const std::int64_t offset =
        offset_of<3>({item / in_row / given_.extents[1], item / in_row % given_.extents[1], x}, given_.strides);
    const auto count = static_cast<int>(smaller<std::int64_t>(lanes, given_.extents[2] - x));

    Point here = first_point(offset);
    double values[lanes];
    double lengths[lanes];
    find_surface(here, values);
    store_lanes(lengths, here.density);
    Crossing crossings[lanes];
    bool is_done = true;
    for (int lane = 0; lane < lanes; ++lane) {
      crossings[lane] = Crossing{given_.step, values[lane]};
      if (lane >= count || !(values[lane] > 0 && lengths[lane] > 0 && lengths[lane] < HUGE_VAL))
        crossings[lane].end_with(SeparateUniverses::early);
      lengths[lane] = crossings[lane].length;
      is_done = is_done && crossings[lane].is_done;
    }
    for (V steps{}; !is_done;) {
      const Point next = after(here, load_lanes(lengths));
      find_surface(next, values);
      double moves[lanes];
      store_lanes(moves, given_.step * steps);
      is_done = true;
      for (int lane = 0; lane < lanes; ++lane) {
        Crossing& crossing = crossings[lane];
        if (crossing.take(values[lane], moves[lane], given_.most_efolds)) {
          crossing.value_before = values[lane];
          moves[lane] = 1;
        } else {
          moves[lane] = 0;
        }
        lengths[lane] = crossing.length;
        is_done = is_done && crossing.is_done;
      }
      steps += load_lanes(moves);
      take_where(load_lanes(moves), next, here);
    }
    for (int lane = 0; lane < count; ++lane) given_.efolds[offset + lane] = crossings[lane].efolds;
  }

 private:
  struct Point {
    Array<V, most_fields> phi;
    Array<V, most_fields> velocity;
    Array<V, most_fields> slopes;
    V density;
  };

  /// Sets the slopes, and returns the potential.
  KOKKOS_FORCEINLINE_FUNCTION V evaluate(Point& point) const {
    V potential{};
    for (int first = 0; first < slopes_.fields(); first += Slopes::batch) {
      const Array<V, Slopes::batch + 1> found = slopes_(first, [&](int f) { return point.phi[f]; });
      TEMPLAT_UNROLL
      for (int c = 0; c < Slopes::batch; ++c) point.slopes[first + c] = found[c];
      potential += found[Slopes::batch];
    }
    return potential;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V kinetic(const Point& point) const {
    V sum{};
    for (int f = 0; f < slopes_.fields(); ++f) sum = multiply_add(point.velocity[f], point.velocity[f], sum);
    return 0.5 * sum;
  }

  /// A site keeps its fields and their derivatives u by ln a. Its own H^2 is then gravity V / (3 - gravity u^2 / 2).
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Point first_point(std::int64_t offset) const {
    Point point{};
    for (int f = 0; f < slopes_.fields(); ++f) {
      point.phi[f] = given_.fields(f, offset);
      point.velocity[f] = given_.to_efolds * given_.momenta(f, offset);
    }
    point.density = evaluate(point) / (1 - given_.gravity / 3 * kinetic(point));
    const V hubble = square_root(given_.gravity / 3 * point.density);
    for (int f = 0; f < slopes_.fields(); ++f) point.velocity[f] *= hubble;
    return point;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Point after(Point point, V length) const {
    Array<V, most_fields> field_changes{};
    Array<V, most_fields> velocity_changes{};
    for (int stage = 0; stage < stages; ++stage) {
      const double keep = weights_[stage].keep;
      const double advance = weights_[stage].advance;
      const V lasts = length / square_root(given_.gravity / 3 * point.density);
      for (int f = 0; f < slopes_.fields(); ++f) {
        field_changes[f] = multiply_add(lasts, point.velocity[f], keep * field_changes[f]);
        velocity_changes[f] =
            keep * velocity_changes[f] - multiply_add(lasts, point.slopes[f], 3 * length * point.velocity[f]);
        point.phi[f] = add_scaled(advance, field_changes[f], point.phi[f]);
        point.velocity[f] = add_scaled(advance, velocity_changes[f], point.velocity[f]);
      }
      point.density = evaluate(point) + kinetic(point);
    }
    return point;
  }

  KOKKOS_FORCEINLINE_FUNCTION void take_where(V moves, const Point& next, Point& here) const {
    for (int f = 0; f < slopes_.fields(); ++f) {
      here.phi[f] = moves > 0 ? next.phi[f] : here.phi[f];
      here.velocity[f] = moves > 0 ? next.velocity[f] : here.velocity[f];
      here.slopes[f] = moves > 0 ? next.slopes[f] : here.slopes[f];
    }
    here.density = moves > 0 ? next.density : here.density;
  }

  KOKKOS_FORCEINLINE_FUNCTION void find_surface(const Point& point, double* values) const {
    if (given_.instructions == 0) return store_lanes(values, point.density - given_.last_density);
    const int fields = slopes_.fields();
    double variables[(2 * most_fields + 1) * lanes];
    for (int f = 0; f < fields; ++f) {
      store_lanes(&variables[f * lanes], point.phi[f]);
      store_lanes(&variables[(fields + f) * lanes], point.velocity[f]);
    }
    store_lanes(&variables[2 * fields * lanes], point.density);
    for (int lane = 0; lane < lanes; ++lane)
      values[lane] = value_of_surface(given_.surface, given_.instructions, &variables[lane], lanes);
  }

  Slopes slopes_;
  SeparateUniverses given_;
  Array<RungeKuttaStage, stages> weights_{};
};

}  // namespace templat::detail
