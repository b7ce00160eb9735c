// Every line is copied to an aligned buffer and goes through one plan, made without timing. Its bits then depend
// on its length alone, not on the ranks or threads.

#include <fftw3.h>

#include <algorithm>
#include <complex>

#include "templat/lattice/exchange.hpp"
#include "templat/parallel/layout.hpp"
#include "templat/spectral/local_fft.hpp"

namespace templat::detail {
namespace {

template <typename T>
struct Fftw;

template <>
struct Fftw<double> {
  using Complex = fftw_complex;
  using Plan = fftw_plan_s;
  static constexpr auto plan_r2c = fftw_plan_dft_r2c_1d;
  static constexpr auto plan_c2r = fftw_plan_dft_c2r_1d;
  static constexpr auto plan_c2c = fftw_plan_dft_1d;
  static constexpr auto run_r2c = fftw_execute_dft_r2c;
  static constexpr auto run_c2r = fftw_execute_dft_c2r;
  static constexpr auto run_c2c = fftw_execute_dft;
  static constexpr auto destroy = fftw_destroy_plan;
};

template <>
struct Fftw<float> {
  using Complex = fftwf_complex;
  using Plan = fftwf_plan_s;
  static constexpr auto plan_r2c = fftwf_plan_dft_r2c_1d;
  static constexpr auto plan_c2r = fftwf_plan_dft_c2r_1d;
  static constexpr auto plan_c2c = fftwf_plan_dft_1d;
  static constexpr auto run_r2c = fftwf_execute_dft_r2c;
  static constexpr auto run_c2r = fftwf_execute_dft_c2r;
  static constexpr auto run_c2c = fftwf_execute_dft;
  static constexpr auto destroy = fftwf_destroy_plan;
};

template <typename T>
using Plan = std::shared_ptr<typename Fftw<T>::Plan>;

/// Aligned lines of complex numbers.
template <typename T>
class Lines {
 public:
  using Complex = typename Fftw<T>::Complex;

  // The padding keeps the lines out of each other's cache sets.
  Lines(std::int64_t count, std::int64_t length)
      : pitch_(divide_up(length, 8) * 8 + 8), data_(fftw_malloc(count * pitch_ * sizeof(Complex)), fftw_free) {}

  [[nodiscard]] Complex* complex(std::int64_t line) const { return static_cast<Complex*>(data_.get()) + line * pitch_; }
  [[nodiscard]] std::int64_t pitch() const { return pitch_; }
  [[nodiscard]] T* real(std::int64_t line) const { return complex(line)[0]; }

 private:
  std::int64_t pitch_;
  std::unique_ptr<void, void (*)(void*)> data_;
};

/// Calls work(begin, end) on each host thread, for its share of `count` items.
template <typename Work>
void share_between_threads(std::int64_t count, const Work& work) {
  fence();
  const std::int64_t workers = std::min<std::int64_t>(host_concurrency(), count);
  Kokkos::parallel_for("fft.lines", HostRangePolicy(0, workers), [&](std::int64_t worker) {
    work(share_begin(count, workers, worker), share_begin(count, workers, worker + 1));
  });
}

template <typename T>
class RealFft final : public LocalFft {
 public:
  explicit RealFft(int length) : length_(length), modes_(length / 2 + 1) {
    const Lines<T> lines(2, modes_);
    forward_.reset(Fftw<T>::plan_r2c(length, lines.real(0), lines.complex(1), FFTW_ESTIMATE), Fftw<T>::destroy);
    backward_.reset(Fftw<T>::plan_c2r(length, lines.complex(0), lines.real(1), FFTW_ESTIMATE), Fftw<T>::destroy);
  }

  void run(std::byte* data, std::int64_t count, Direction direction) override {
    share_between_threads(count, [&](std::int64_t begin, std::int64_t end) { run_rows(data, direction, begin, end); });
  }

  void run_rows(std::byte* data, Direction direction, std::int64_t begin, std::int64_t end) const {
    const Lines<T> lines(2, modes_);
    for (std::int64_t line = begin; line < end; ++line) {
      T* const row = reinterpret_cast<T*>(data) + line * 2 * modes_;
      std::copy_n(row, 2 * modes_, lines.real(0));
      for (std::int64_t i = 0; i < 2 * modes_ && line + 1 < end; i += 64 / sizeof(T))
        prefetch_line(row + 2 * modes_ + i);
      if (direction == Direction::forward)
        Fftw<T>::run_r2c(forward_.get(), lines.real(0), lines.complex(1));
      else
        Fftw<T>::run_c2r(backward_.get(), lines.complex(0), lines.real(1));
      std::copy_n(lines.real(1), direction == Direction::forward ? 2 * modes_ : length_, row);
    }
  }

 private:
  std::int64_t length_;
  std::int64_t modes_;
  Plan<T> forward_;
  Plan<T> backward_;
};

template <typename T>
class ComplexFft final : public LocalFft {
 public:
  ComplexFft(int length, std::int64_t inner) : length_(length), inner_(inner), groups_(divide_up(inner, width)) {
    const Lines<T> lines(2, length);
    const auto plan = [&](int sign) {
      return Plan<T>(Fftw<T>::plan_c2c(length, lines.complex(0), lines.complex(1), sign, FFTW_ESTIMATE),
                     Fftw<T>::destroy);
    };
    forward_ = plan(FFTW_FORWARD);
    backward_ = plan(FFTW_BACKWARD);
  }

  void run(std::byte* data, std::int64_t count, Direction direction) override {
    share_between_threads(count * groups_,
                          [&](std::int64_t begin, std::int64_t end) { run_groups(data, direction, begin, end); });
  }

  void run_plane(std::byte* data, Direction direction, std::int64_t plane) const {
    run_groups(data, direction, plane * groups_, (plane + 1) * groups_);
  }

 private:
  using Complex = typename Fftw<T>::Complex;
  /// Neighbouring columns travel as a group, so that whole cache lines are used.
  static constexpr std::int64_t width = 16;

  /// Calls move(column, i) for a group's numbers.
  template <typename Move, typename BeforeRow>
  void for_group(std::int64_t columns, const BeforeRow& before_row, const Move& move) const {
    for (std::int64_t i = 0; i < length_; ++i) {
      before_row(i);
      if (columns == width)
        for (std::int64_t c = 0; c < width; ++c) move(c, i);
      else
        for (std::int64_t c = 0; c < columns; ++c) move(c, i);
    }
  }

  void run_groups(std::byte* data, Direction direction, std::int64_t begin, std::int64_t end) const {
    const Plan<T>& plan = direction == Direction::forward ? forward_ : backward_;
    const Lines<T> input(std::min(width, inner_), length_);
    const Lines<T> output(std::min(width, inner_), length_);
    const std::int64_t inner = inner_;
    for (std::int64_t group = begin; group < end; ++group) {
      Exchange::keep_moving();
      const std::int64_t first = group % groups_ * width;
      const std::int64_t columns = std::min(width, inner - first);
      Complex* const corner = reinterpret_cast<Complex*>(data) + group / groups_ * length_ * inner + first;
      // The rows are too far apart for the processor to see them coming.
      const auto prefetch = [=, this](std::int64_t i) {
        for (std::int64_t c = 0; c <= width && i + 8 < length_; c += 64 / sizeof(Complex))
          __builtin_prefetch(corner + (i + 8) * inner + c);
      };
      for_group(columns, prefetch,
                [=, lines = input.complex(0), pitch = input.pitch()](std::int64_t c, std::int64_t i) {
                  memcpy(lines[c * pitch + i], corner[i * inner + c], sizeof(Complex));
                });
      for (std::int64_t c = 0; c < columns; ++c) Fftw<T>::run_c2c(plan.get(), input.complex(c), output.complex(c));
      for_group(
          columns, [](std::int64_t /*i*/) {},
          [=, lines = output.complex(0), pitch = output.pitch()](std::int64_t c, std::int64_t i) {
            memcpy(corner[i * inner + c], lines[c * pitch + i], sizeof(Complex));
          });
    }
  }

  std::int64_t length_;
  std::int64_t inner_;
  std::int64_t groups_;
  Plan<T> forward_;
  Plan<T> backward_;
};

/// Does both axes of a plane while it is in cache.
template <typename T>
class PlaneFft final : public LocalFft {
 public:
  PlaneFft(int rows, int length) : rows_(rows), along_(length), across_(rows, length / 2 + 1) {}

  void run(std::byte* data, std::int64_t count, Direction direction) override {
    const bool forward = direction == Direction::forward;
    if (count < 4 * host_concurrency() && count % host_concurrency() != 0) {  // Too few to share evenly.
      if (forward) along_.run(data, count * rows_, direction);
      across_.run(data, count, direction);
      if (!forward) along_.run(data, count * rows_, direction);
      return;
    }
    share_between_threads(count, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t plane = begin; plane < end; ++plane) {
        if (!forward) across_.run_plane(data, direction, plane);
        along_.run_rows(data, direction, plane * rows_, (plane + 1) * rows_);
        if (forward) across_.run_plane(data, direction, plane);
      }
    });
  }

 private:
  std::int64_t rows_;
  RealFft<T> along_;
  ComplexFft<T> across_;
};

template <typename T>
std::unique_ptr<LocalFft> plan_real_as(const Shape& lengths) {
  if (lengths.size() == 1) return std::make_unique<RealFft<T>>(lengths[0]);
  return std::make_unique<PlaneFft<T>>(lengths[0], lengths[1]);
}

}  // namespace

Memory local_fft_memory() { return Memory::pinned; }

std::unique_ptr<LocalFft> plan_real(int real_bytes, std::int64_t /*count*/, const Shape& lengths) {
  return real_bytes == sizeof(float) ? plan_real_as<float>(lengths) : plan_real_as<double>(lengths);
}

std::unique_ptr<LocalFft> plan_complex(int real_bytes, std::int64_t /*outer*/, std::int64_t length,
                                       std::int64_t inner) {
  if (real_bytes == sizeof(float)) return std::make_unique<ComplexFft<float>>(length, inner);
  return std::make_unique<ComplexFft<double>>(length, inner);
}

}  // namespace templat::detail
