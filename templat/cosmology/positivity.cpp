#include "templat/cosmology/positivity.hpp"

#include "templat/cosmology/state.hpp"
#include "templat/io/text.hpp"

namespace templat::detail {

void Positivity::allocate() {
  if (names_.empty()) return;
  earliest_ = Buffer("positivity", sizeof(std::int64_t));
  times_.resize(FaultCode::turns);
}

void Positivity::set_time(double t) {
  if (times_.empty() || t == times_[turn_]) return;
  turn_ = (turn_ + 1) % FaultCode::turns;
  times_[turn_] = t;
}

std::string Positivity::take_fault(const State& state) {
  if (times_.empty()) return "";
  std::vector<std::int64_t> code = earliest_.to_host<std::int64_t>();
  const std::int64_t none = 0;
  earliest_.copy_from_host(&none);

  // The ranks compare their sites by the numbers that those have in the whole lattice.
  const Geometry& geometry = state.universe().geometry;
  const auto site_at = [](std::int64_t offset, const Index<3>& strides) {
    return Index<3>{offset / strides[0], offset % strides[0] / strides[1], offset % strides[0] % strides[1]};
  };
  if (code[0] != none) {
    FaultCode own = FaultCode::unpacked(code[0]);
    const Index<3> site = site_at(own.site, state.grid().strides);
    own.site = 0;
    for (int d = 0; d < geometry.dimensions; ++d)
      own.site =
          own.site * geometry.side + state.decomposition().origin[geometry.axis_of(d)] + site[geometry.axis_of(d)];
    code[0] = own.packed();
  }
  state.decomposition().ranks.max(code);
  if (code[0] == none) return "";

  const FaultCode first = FaultCode::unpacked(code[0]);
  std::vector<std::string> coordinates(geometry.dimensions);
  std::int64_t rest = first.site;
  for (int d = geometry.dimensions - 1; d >= 0; --d, rest /= geometry.side)
    coordinates[d] = concat("xyz"[d], " = ", geometry.dx * static_cast<double>(rest % geometry.side));
  return concat("At t = ", times_[first.turn], ", ", names_[first.function], " is not positive at ",
                join(coordinates, ", "), ". Change its formula so that it stays positive wherever the scalars go.");
}

}  // namespace templat::detail
