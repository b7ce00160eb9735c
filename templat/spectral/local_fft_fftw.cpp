// Every line is copied to an aligned buffer and goes through one plan, made without timing. Its bits then depend
// on its length alone, not on the ranks or threads.

#include <fftw3.h>

#include <algorithm>
#include <complex>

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
  RealFft(std::int64_t count, int length) : count_(count), length_(length), modes_(length / 2 + 1) {
    const Lines<T> lines(2, modes_);
    forward_.reset(Fftw<T>::plan_r2c(length, lines.real(0), lines.complex(1), FFTW_ESTIMATE), Fftw<T>::destroy);
    backward_.reset(Fftw<T>::plan_c2r(length, lines.complex(0), lines.real(1), FFTW_ESTIMATE), Fftw<T>::destroy);
  }

  void run(std::byte* data, Direction direction) override {
    share_between_threads(count_, [&](std::int64_t begin, std::int64_t end) {
      const Lines<T> lines(2, modes_);
      for (std::int64_t line = begin; line < end; ++line) {
        T* const row = reinterpret_cast<T*>(data) + line * 2 * modes_;
        std::copy_n(row, 2 * modes_, lines.real(0));
        if (direction == Direction::forward)
          Fftw<T>::run_r2c(forward_.get(), lines.real(0), lines.complex(1));
        else
          Fftw<T>::run_c2r(backward_.get(), lines.complex(0), lines.real(1));
        std::copy_n(lines.real(1), direction == Direction::forward ? 2 * modes_ : length_, row);
      }
    });
  }

 private:
  std::int64_t count_;
  std::int64_t length_;
  std::int64_t modes_;
  Plan<T> forward_;
  Plan<T> backward_;
};

template <typename T>
class ComplexFft final : public LocalFft {
 public:
  ComplexFft(std::int64_t outer, int length, std::int64_t inner) : outer_(outer), length_(length), inner_(inner) {
    const Lines<T> lines(2, length);
    const auto plan = [&](int sign) {
      return Plan<T>(Fftw<T>::plan_c2c(length, lines.complex(0), lines.complex(1), sign, FFTW_ESTIMATE),
                     Fftw<T>::destroy);
    };
    forward_ = plan(FFTW_FORWARD);
    backward_ = plan(FFTW_BACKWARD);
  }

  void run(std::byte* data, Direction direction) override {
    using Complex = typename Fftw<T>::Complex;
    // Neighbouring columns travel together, so that whole cache lines are used.
    const std::int64_t width = std::min<std::int64_t>(inner_, 16);
    const std::int64_t groups = width == 0 ? 0 : divide_up(inner_, width);
    const Plan<T>& plan = direction == Direction::forward ? forward_ : backward_;
    share_between_threads(outer_ * groups, [&](std::int64_t begin, std::int64_t end) {
      const Lines<T> input(width, length_);
      const Lines<T> output(width, length_);
      for (std::int64_t item = begin; item < end; ++item) {
        const std::int64_t first = item % groups * width;
        const std::int64_t columns = std::min(width, inner_ - first);
        Complex* const corner = reinterpret_cast<Complex*>(data) + item / groups * length_ * inner_ + first;
        for (std::int64_t i = 0; i < length_; ++i) {
          // The rows are too far apart for the processor to see them coming.
          for (std::int64_t c = 0; c <= columns && i + 8 < length_; c += 64 / sizeof(Complex))
            __builtin_prefetch(corner + (i + 8) * inner_ + c);
          for (std::int64_t c = 0; c < columns; ++c)
            memcpy(input.complex(c)[i], corner[i * inner_ + c], sizeof(Complex));
        }
        for (std::int64_t c = 0; c < columns; ++c) Fftw<T>::run_c2c(plan.get(), input.complex(c), output.complex(c));
        for (std::int64_t i = 0; i < length_; ++i)
          for (std::int64_t c = 0; c < columns; ++c)
            memcpy(corner[i * inner_ + c], output.complex(c)[i], sizeof(Complex));
      }
    });
  }

 private:
  std::int64_t outer_;
  std::int64_t length_;
  std::int64_t inner_;
  Plan<T> forward_;
  Plan<T> backward_;
};

}  // namespace

Memory local_fft_memory() { return Memory::pinned; }
int most_real_axes() { return 1; }

std::unique_ptr<LocalFft> plan_real(int real_bytes, std::int64_t count, const Shape& lengths) {
  if (real_bytes == sizeof(float)) return std::make_unique<RealFft<float>>(count, lengths[0]);
  return std::make_unique<RealFft<double>>(count, lengths[0]);
}

std::unique_ptr<LocalFft> plan_complex(int real_bytes, std::int64_t outer, std::int64_t length, std::int64_t inner) {
  if (real_bytes == sizeof(float)) return std::make_unique<ComplexFft<float>>(outer, length, inner);
  return std::make_unique<ComplexFft<double>>(outer, length, inner);
}

}  // namespace templat::detail
