#include "templat/physics/gauge/clovers.hpp"

#include "templat/lattice/site_sweep.hpp"
#include "templat/physics/gauge/gauge_site.hpp"

namespace templat::detail {
namespace {

/// For one axis.
template <typename T>
struct WriteClover {
  using V = Lanes<T>;
  static constexpr int sums = 0;
  ArraySet<T> along_i;  ///< The links, with (i, j, k) cyclic.
  ArraySet<T> along_j;
  int i;
  int j;
  ArrayList<T, 3> clover;

  KOKKOS_FORCEINLINE_FUNCTION Array<V, 0> operator()(const Site& site) const {
    const auto of_axis = [](const Index<3>& steps, int axis) {
      return axis == 0 ? steps[0] : axis == 1 ? steps[1] : steps[2];
    };
    const std::int64_t n = site.offset;
    const std::int64_t up_i = of_axis(site.up, i);
    const std::int64_t up_j = of_axis(site.up, j);
    const std::int64_t down_i = of_axis(site.down, i);
    const std::int64_t down_j = of_axis(site.down, j);
    const auto u = [&](std::int64_t at) { return along_i.template multiplet<Algebra::su2>(0, at); };
    const auto w = [&](std::int64_t at) { return along_j.template multiplet<Algebra::su2>(0, at); };
    // A loop run backwards has the opposite part in the algebra, so the two loops on either side of a link share it.
    const Su2<V> ahead = times<as_is, daggered>(w(n + up_i), w(n) * u(n + up_j)) -
                         times<daggered>(u(n + down_j) * w(n + down_j + up_i), w(n + down_j));
    const Su2<V> behind = times<daggered>(w(n + down_i + down_j), u(n + down_i + down_j) * w(n + down_j)) -
                          times<as_is, daggered>(w(n + down_i) * u(n + down_i + up_j), w(n));
    const Su2<V> total = u(n) * ahead + times<daggered>(u(n + down_i), behind);
    TEMPLAT_UNROLL
    for (int b = 0; b < 3; ++b) clover.store(b, site, total[b + 1]);
    return {};
  }
};

}  // namespace

void write_clovers(const GaugeFields& fields, const Storages& clovers) {
  const State& state = fields.state;
  in_precision(fields.universe().precision, [&]<typename T>(T /*type*/) {
    const auto links = [&](int axis) {
      return ArraySet<T>::of({fields.fields().begin() + fields.content.link_array(axis), fields.fields().end()});
    };
    for (int k = 0; k < 3; ++k) {
      const int i = (k + 1) % 3;
      const int j = (k + 2) % 3;
      sweep_sites<T>("links.clover", state.decomposition(), state.grid(), state.sites().whole,
                     WriteClover<T>{links(i), links(j), i, j, ArrayList<T, 3>::of(clovers, 3 * k)});
    }
  });
  mark_changed(clovers);
}

}  // namespace templat::detail
