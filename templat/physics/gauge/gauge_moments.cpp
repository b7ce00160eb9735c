#include "templat/physics/gauge/gauge_quantities.hpp"
#include "templat/physics/gauge/gauge_sector.hpp"

namespace templat::detail {
namespace {

template <typename T>
SetMoments measure_as(const GaugeFields& fields) {
  const GaugeContent& content = fields.content;
  const auto all = [&]<typename Quantities>(std::type_identity<Quantities> /*kind*/, int count) {
    return Several<Quantities>{Quantities::of(fields, 0), count};
  };
  const auto complex = all(std::type_identity<ChargedQuantities<T, Algebra::complex>>(), content.complex_scalars);
  const auto u1 = all(std::type_identity<U1Quantities<T>>(), content.u1_fields);
  // The other sets take more of a GPU's registers, even when there are none of them.
  if (content.doublets + content.su2_fields == 0) return moments_together<T>(fields.state, complex, u1);
  return moments_together<T>(fields.state, complex,
                             all(std::type_identity<ChargedQuantities<T, Algebra::doublet>>(), content.doublets), u1,
                             all(std::type_identity<Su2Quantities<T>>(), content.su2_fields));
}

}  // namespace

SetMoments measure_gauge_fields(const GaugeFields& fields) {
  return fields.universe().precision == Precision::single ? measure_as<float>(fields) : measure_as<double>(fields);
}

}  // namespace templat::detail
