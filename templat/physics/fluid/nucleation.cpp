#include "templat/physics/fluid/nucleation.hpp"

#include <numbers>

namespace templat_fluid {
namespace {

double length_of(const Geometry& geometry) { return geometry.dx * static_cast<double>(geometry.side); }

/// The bubbles so far, sorted into cells that hold about one each.
class Neighbourhoods {
 public:
  Neighbourhoods(double expected, double wall_speed, const Geometry& geometry)
      : dimensions_(geometry.dimensions),
        length_(length_of(geometry)),
        wall_speed_(wall_speed),
        side_(static_cast<int>(std::max(std::pow(expected, 1.0 / dimensions_), 1.0))),
        last_in_cell_(static_cast<std::size_t>(std::pow(side_, dimensions_)), -1) {}

  void add(const Bubble& bubble) {
    earlier_in_cell_.push_back(std::exchange(last_in_cell_[cell_of(bubble, {})], static_cast<int>(bubbles.size())));
    bubbles.push_back(bubble);
  }

  /// It looks in ever wider shells of cells, as far as the first wall has got.
  [[nodiscard]] bool has_wall_reached(const Bubble& candidate) const {
    if (bubbles.empty()) return false;
    const double farthest = std::ceil(wall_speed_ * (candidate.t - bubbles[0].t) / length_ * side_);
    for (int shell = 0; shell <= farthest && 2 * shell <= side_; ++shell) {
      const auto reach = [&](int d) { return d < dimensions_ ? shell : 0; };
      for (int z = -reach(2); z <= reach(2); ++z)
        for (int y = -reach(1); y <= reach(1); ++y)
          for (int x = -shell; x <= shell; x += std::max(std::abs(y), std::abs(z)) == shell ? 1 : 2 * shell)
            for (int n = last_in_cell_[cell_of(candidate, {x, y, z})]; n >= 0; n = earlier_in_cell_[n])
              if (reaches(bubbles[n], candidate)) return true;
    }
    return false;
  }

  std::vector<Bubble> bubbles;

 private:
  [[nodiscard]] std::size_t cell_of(const Bubble& bubble, const std::array<int, 3>& steps) const {
    std::size_t cell = 0;
    for (int d = 0; d < dimensions_; ++d)
      cell = cell * side_ + (static_cast<int>(bubble.position[d] / length_ * side_) + steps[d] + side_) % side_;
    return cell;
  }

  [[nodiscard]] bool reaches(const Bubble& bubble, const Bubble& candidate) const {
    double squared = 0;
    for (int d = 0; d < dimensions_; ++d)
      squared += std::pow(nearest_image(candidate.position[d] - bubble.position[d], length_), 2);
    return squared <= std::pow(wall_speed_ * (candidate.t - bubble.t), 2);
  }

  int dimensions_;
  double length_;
  double wall_speed_;
  int side_;
  std::vector<int> last_in_cell_;
  std::vector<int> earlier_in_cell_;
};

}  // namespace

double expected_bubbles(const Nucleation& nucleation, const Geometry& geometry) {
  constexpr std::array<double, 3> shares{2, 2 * std::numbers::pi, 8 * std::numbers::pi};
  return std::pow(nucleation.rate * length_of(geometry) / nucleation.wall_speed, geometry.dimensions) /
         shares[geometry.dimensions - 1];
}

double candidate_count(const Nucleation& nucleation, const Geometry& geometry) {
  return std::ceil(40 * (expected_bubbles(nucleation, geometry) + 10));
}

std::vector<Bubble> candidates_of(const Nucleation& nucleation, const Universe& universe, double t0) {
  const Geometry& geometry = universe.geometry;
  const double length = length_of(geometry);
  std::vector<Bubble> candidates = nucleation.listed;
  for (Bubble& bubble : candidates)
    for (double& x : bubble.position) x -= length * std::floor(x / length);

  const bool is_exponential = nucleation.kind == Nucleation::exponential;
  const auto count =
      is_exponential ? static_cast<std::int64_t>(candidate_count(nucleation, geometry)) : nucleation.count;
  const RandomStream random(universe.seed, "bubbles");
  double waited = 0;
  for (std::int64_t n = 0; n < count; ++n) {
    const auto [deviate, x] = random.uniform(Index<2>{n, 0});
    const auto [y, z] = random.uniform(Index<2>{n, 1});
    if (is_exponential && n > 0) waited -= std::log(deviate);
    Bubble& bubble = candidates.emplace_back(Bubble{t0 + std::log1p(waited) / nucleation.rate, {x, y, z}});
    for (int d = 0; d < 3; ++d) bubble.position[d] *= d < geometry.dimensions ? length : 0;
  }
  return candidates;
}

std::vector<Bubble> survivors_of(const std::vector<Bubble>& candidates, const Nucleation& nucleation,
                                 const Geometry& geometry) {
  Neighbourhoods kept(nucleation.kind == Nucleation::exponential ? expected_bubbles(nucleation, geometry)
                                                                 : static_cast<double>(candidates.size()),
                      nucleation.wall_speed, geometry);
  for (const Bubble& candidate : candidates)
    if (!kept.has_wall_reached(candidate)) kept.add(candidate);
  return kept.bubbles;
}

std::vector<std::string> bubble_columns(const Geometry& geometry, bool with_time) {
  const std::array<const char*, 4> names{"t", "x", "y", "z"};
  return {names.begin() + (with_time ? 0 : 1), names.begin() + 1 + geometry.dimensions};
}

BubblesOnLattice::BubblesOnLattice(const std::vector<Bubble>& bubbles, const Geometry& geometry)
    : dx_(geometry.dx), length_(length_of(geometry)) {
  std::vector<double> numbers(4 * bubbles.size());
  for (std::size_t n = 0; n < bubbles.size(); ++n) {
    for (int d = 0; d < geometry.dimensions; ++d) numbers[4 * n + geometry.axis_of(d)] = bubbles[n].position[d];
    numbers[4 * n + 3] = bubbles[n].t;
  }
  numbers_ = for_kernels(numbers);
}

Kokkos::View<const double*, MemorySpace> for_kernels(const std::vector<double>& numbers) {
  Kokkos::View<double*, MemorySpace> copy("fluid.numbers", numbers.size());
  Kokkos::deep_copy(copy, Kokkos::View<const double*, Kokkos::HostSpace>(numbers.data(), numbers.size()));
  return copy;
}

}  // namespace templat_fluid
