#pragma once

// Some functions of the fields must stay positive, as the factor of a kinetic term must. A kernel turns a value that is
// not into NaN, which ends the run at its next sums, and notes the place. So the check costs a step no wait.

#include <limits>
#include <string>
#include <vector>

#include "templat/core/buffer.hpp"
#include "templat/lattice/site.hpp"

namespace templat::detail {

class State;

/// A fault as one number. The earliest fault has the largest, and 0 means that there is none.
struct FaultCode {
  static constexpr int function_bits = 6;
  static constexpr int site_bits = 44;
  static constexpr int turns = 4096;  ///< Far more than the times that a run visits between two sums.

  std::int64_t turn;
  std::int64_t site;
  std::int64_t function;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::int64_t packed() const {
    return INT64_MAX - ((turn << site_bits | site) << function_bits | function);
  }
  static FaultCode unpacked(std::int64_t code) {
    const std::int64_t bits = INT64_MAX - code;
    return {bits >> (site_bits + function_bits), bits >> function_bits & ((std::int64_t{1} << site_bits) - 1),
            bits & ((1 << function_bits) - 1)};
  }
};

/// What a kernel holds.
struct PositivityCheck {
  std::int64_t* earliest;
  std::int64_t turn;

  /// The value of a function at the owned sites of `site`, or NaN where that is not positive.
  template <typename V>
  KOKKOS_FORCEINLINE_FUNCTION V operator()(int function, const Site& site, V value) const {
    using T = ElementOf<V>;
    if (__builtin_expect(!any_lane(value <= 0), 1)) return value;
    const auto lanes = same_bits<Array<T, lane_count<T>>>(value);
    for (int lane = 0; lane < site.count; ++lane)
      if (lanes[lane] <= 0) Kokkos::atomic_fetch_max(earliest, FaultCode{turn, site.offset + lane, function}.packed());
    return value > 0 ? value : in_all_lanes<V>(NAN);
  }
};

/// What stands for a function that has no value at these fields: 0 if they are finite, which the check then notes. If
/// they are not, the run has failed in another way, and this is NaN.
template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION T for_no_value(const Array<T, Count>& fields) {
  T zero = 0 * fields[0];
  TEMPLAT_UNROLL
  for (int f = 1; f < Count; ++f) zero *= fields[f];
  return zero;
}

class Positivity {
 public:
  /// Declares the next function, by words such as "the field-space metric".
  void add(const std::string& name) { names_.push_back(name); }
  [[nodiscard]] bool has_functions() const { return !names_.empty(); }
  void allocate();
  /// That of the fields which the next kernels see.
  void set_time(double t);
  [[nodiscard]] PositivityCheck check() const { return {earliest_.data<std::int64_t>(), turn_}; }
  /// Sentences with the place, the time and the cure of the first fault since the last call, or nothing. Collective.
  std::string take_fault(const State& state);

 private:
  std::vector<std::string> names_;
  Buffer earliest_;
  std::vector<double> times_;  ///< Of each turn.
  std::int64_t turn_ = 0;
};

}  // namespace templat::detail
