#pragma once

// The field-space metric G of a model at a site. Its entries are the diagonal, or the upper triangle by rows.

#include "templat/parallel/lane_functions.hpp"
#include "templat/physics/scalars/potential_at_sites.hpp"
#include "templat/physics/scalars/scalar_fields.hpp"

namespace templat::detail {

/// Each entry with its slopes.
template <typename Model, typename T>
KOKKOS_FORCEINLINE_FUNCTION auto metric_at(const Model& model, const Array<T, Model::scalars>& phi) {
  Array<Dual<T, Model::scalars>, Model::scalars> variables;
  TEMPLAT_UNROLL
  for (int f = 0; f < Model::scalars; ++f) variables[f] = Dual<T, Model::scalars>::variable(phi[f], f);
  return model.metric(variables);
}

template <typename Model, typename T>
struct MetricEntries {
  static constexpr int count = scalar_content_of<Model>().metric_entries();

  const Model& model;

  KOKKOS_FORCEINLINE_FUNCTION Array<T, count> operator()(const Array<T, Model::scalars>& phi) const {
    const auto metric = metric_at(model, phi);
    Array<T, count> values;
    T total = 0;
    TEMPLAT_UNROLL
    for (int at = 0; at < count; ++at) total += values[at] = metric[at].value;
    values[0] = total < T(HUGE_VAL) ? values[0] : for_no_value(phi);
    return values;
  }
};

/// G in the form L D L^T of Cholesky's method, which needs no square root.
template <typename Model, typename T>
class FactoredMetric {
  using V = Lanes<T>;
  static constexpr int fields = Model::scalars;
  static constexpr int entries = scalar_content_of<Model>().metric_entries();

 public:
  KOKKOS_FORCEINLINE_FUNCTION explicit FactoredMetric(const Array<V, entries>& metric)
      : rows_(metric), least_pivot_(metric[0]) {
    constexpr ScalarContent content = scalar_content_of<Model>();
    TEMPLAT_UNROLL
    for (int a = 0; a < fields; ++a) {
      const V pivot = rows_[content.metric_entry(a, a)];
      least_pivot_ = pivot < least_pivot_ ? pivot : least_pivot_;
      inverses_[a] = reciprocal(pivot);
      const int end = content.end_of_metric_row(a);
      TEMPLAT_UNROLL
      for (int b = a + 1; b < end; ++b) {
        const V ratio = rows_[content.metric_entry(a, b)] * inverses_[a];
        TEMPLAT_UNROLL
        for (int c = b; c < fields; ++c) rows_[content.metric_entry(b, c)] -= ratio * rows_[content.metric_entry(a, c)];
      }
    }
  }

  /// 1 where G is positive. Elsewhere it is NaN, and the check notes the site.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION V validity(const PositivityCheck& check, const Site& site) const {
    return check(0, site, least_pivot_) > 0 ? in_all_lanes<V>(1) : in_all_lanes<V>(NAN);
  }

  /// The x with G x = right.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Array<V, fields> solve(Array<V, fields> right) const {
    constexpr ScalarContent content = scalar_content_of<Model>();
    TEMPLAT_UNROLL
    for (int a = 0; a < fields; ++a) {
      const int end = content.end_of_metric_row(a);
      TEMPLAT_UNROLL
      for (int b = a + 1; b < end; ++b) right[b] -= rows_[content.metric_entry(a, b)] * inverses_[a] * right[a];
    }
    TEMPLAT_UNROLL
    for (int a = fields - 1; a >= 0; --a) {
      const int end = content.end_of_metric_row(a);
      TEMPLAT_UNROLL
      for (int b = a + 1; b < end; ++b) right[a] -= rows_[content.metric_entry(a, b)] * right[b];
      right[a] *= inverses_[a];
    }
    return right;
  }

 private:
  Array<V, entries> rows_;  ///< Of D L^T.
  Array<V, fields> inverses_;
  V least_pivot_;
};

template <typename Model, typename T>
struct WriteMetric {
  static constexpr int sums = 0;
  static constexpr int entries = MetricEntries<Model, T>::count;

  Model model;
  ArraySet<T> phi;
  ArraySet<T> metric;
  PositivityCheck check;

  KOKKOS_FORCEINLINE_FUNCTION Array<Lanes<T>, 0> operator()(const Site& site) const {
    const auto values = lane_by_lane<T, entries>(variables_at<Model>(phi, site), MetricEntries<Model, T>{model});
    const Lanes<T> validity = FactoredMetric<Model, T>(values).validity(check, site);
    TEMPLAT_UNROLL
    for (int at = 0; at < entries; ++at) metric.store(at, site, validity * values[at]);
    return {};
  }
};

}  // namespace templat::detail
