#include "templat/cosmology/measure/quantities.hpp"

#include <algorithm>

namespace templat::detail {

SetMoments moments_from(const State& state, const std::vector<SetShape>& shapes,
                        const std::function<void(const Box<3>&, const double*, const ExactSink&)>& sum) {
  std::int64_t count = 0;
  for (const SetShape& shape : shapes) count += shape.count + shape.spread;
  ExactSums& sums = ExactSums::reusable(count);
  const Communicator& ranks = state.decomposition().ranks;

  // The values at the origin serve as the typical ones.
  std::vector<double> typical(count);
  const bool has_spread = std::any_of(shapes.begin(), shapes.end(), [](SetShape shape) { return shape.spread > 0; });
  if (has_spread) {
    sum(ranks.rank() == 0 ? Box<3>{{}, {1, 1, 1}} : Box<3>{}, sums.zeros(), sums.sink());
    typical = sums.collect(ranks);
  }
  sum(state.sites().whole, has_spread ? sums.show_to_kernels(typical) : sums.zeros(), sums.sink());
  const std::vector<double> totals = sums.collect(ranks);

  const auto sites = static_cast<double>(state.lattice().sites());
  SetMoments all;
  std::size_t first = 0;
  for (const auto& [averaged, spread] : shapes) {
    std::vector<Moments>& moments = all.emplace_back(averaged);
    for (int k = 0; k < averaged; ++k)
      moments[k] = Moments::about(k < spread ? typical[first + k] : 0, totals[first + k] / sites,
                                  k < spread ? totals[first + averaged + k] / sites : 0);
    first += averaged + spread;
  }
  return all;
}

}  // namespace templat::detail
