#pragma once

#include "templat/numerics/dual.hpp"
#include "templat/numerics/spline.hpp"

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define TEMPLAT_IN_DEVICE_CODE true
#else
#define TEMPLAT_IN_DEVICE_CODE false
#endif

namespace templat {
namespace detail {

/// What a PotentialTable points to.
class TableData {
 public:
  /// `values` has a row for each of `second`, which is empty for a function of one variable.
  TableData(std::vector<double> first, const std::vector<double>& second,
            const std::vector<std::vector<double>>& values);

  /// Interpolates to that value of the second variable. Outside the table, the function becomes NaN.
  void move_to(double second);

  [[nodiscard]] const std::vector<Knot>& on_host() const { return on_host_; }
  [[nodiscard]] const Knot* on_device() const { return on_device_.data<Knot>(); }

 private:
  std::vector<double> first_;
  std::vector<std::vector<Knot>> along_second_;
  std::vector<Knot> on_host_;
  Buffer on_device_;
};

}  // namespace detail

/// A tabulated function for a potential, joined by cubic splines. It is NaN outside the table, which ends the run.
class PotentialTable {
 public:
  PotentialTable() = default;
  /// For the library's own use: see ModelSetup::table.
  explicit PotentialTable(detail::TableData& data) : data_(&data) { point(); }

  /// For a table of two variables, sets the second, such as a temperature.
  void move_to(double second) {
    data_->move_to(second);
    point();
  }

  template <int Order = 0, detail::Plain Number>
  KOKKOS_INLINE_FUNCTION Number operator()(Number x) const {
    const detail::Knot* const knots = TEMPLAT_IN_DEVICE_CODE ? on_device_ : on_host_;
    return static_cast<Number>(knots[0].x <= x && x <= knots[last_].x ? detail::spline_at<Order>(knots, last_, x)
                                                                      : NAN);
  }

  template <int Order = 0, typename T, int Count>
  KOKKOS_INLINE_FUNCTION detail::Dual<T, Count> operator()(const detail::Dual<T, Count>& x) const {
    return x.chain(operator()<Order>(x.value), operator()<Order + 1>(x.value));
  }

 private:
  void point() {
    on_host_ = data_->on_host().data();
    on_device_ = data_->on_device();
    last_ = std::ssize(data_->on_host()) - 1;
  }

  detail::TableData* data_ = nullptr;
  const detail::Knot* on_host_ = nullptr;
  const detail::Knot* on_device_ = nullptr;
  std::int64_t last_ = 0;
};

}  // namespace templat
