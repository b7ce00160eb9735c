#include <cufft.h>
#include <cufftXt.h>

#include <algorithm>
#include <map>

#include "templat/core/errors.hpp"
#include "templat/spectral/local_fft.hpp"

namespace templat::detail {
namespace {

void check(cufftResult result) {
  if (result != CUFFT_SUCCESS) throw std::runtime_error(concat("cuFFT failed with code ", result, "."));
}

/// One side of a transform, in cuFFT's advanced layout.
struct Side {
  std::vector<long long> padded;
  long long stride;
  long long distance;
};

struct Batch {
  std::vector<long long> lengths;
  Side input;
  Side output;
  cufftType type;
  std::int64_t count;
  std::int64_t bytes_between;  ///< From one transform to the next.
  std::int64_t total_bytes;
};

class Plan {
 public:
  Plan(Batch batch, std::int64_t count) {
    check(cufftCreate(&handle_));
    check(cufftSetAutoAllocation(handle_, 0));
    check(cufftMakePlanMany64(handle_, static_cast<int>(batch.lengths.size()), batch.lengths.data(),
                              batch.input.padded.data(), batch.input.stride, batch.input.distance,
                              batch.output.padded.data(), batch.output.stride, batch.output.distance, batch.type, count,
                              &work_bytes_));
    check(cufftSetStream(handle_, ExecutionSpace().cuda_stream()));
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { cufftDestroy(handle_); }

  [[nodiscard]] std::int64_t work_bytes() const { return static_cast<std::int64_t>(work_bytes_); }

  void run(std::byte* data, Direction direction, Buffer& work) const {
    if (work.bytes() < work_bytes()) work = Buffer("fft.cufft_work", work_bytes());
    if (work_bytes_ > 0) check(cufftSetWorkArea(handle_, work.data()));
    check(cufftXtExec(handle_, data, data, direction == Direction::forward ? CUFFT_FORWARD : CUFFT_INVERSE));
  }

 private:
  cufftHandle handle_ = 0;
  std::size_t work_bytes_ = 0;
};

/// cuFFT may ask for a work area as large as the data. Running a batch in parts keeps it small.
class BatchInParts {
 public:
  explicit BatchInParts(Batch batch) : batch_(std::move(batch)), part_(batch_.count) {}

  void run(std::byte* data, std::int64_t count, Direction direction, Buffer& work) {
    const std::int64_t most_work = std::max<std::int64_t>(batch_.total_bytes / 16, 8 << 20);
    while (part_ > 1 && plan_for(part_).work_bytes() > most_work) {
      part_ = std::min(part_ - 1, divide_up(part_, divide_up(plan_for(part_).work_bytes(), most_work)));
      plans_.clear();
    }
    for (std::int64_t done = 0; done < count; done += part_)
      plan_for(std::min(part_, count - done)).run(data + done * batch_.bytes_between, direction, work);
  }

 private:
  const Plan& plan_for(std::int64_t count) { return plans_.try_emplace(count, batch_, count).first->second; }

  Batch batch_;
  std::int64_t part_;
  std::map<std::int64_t, Plan> plans_;
};

class RealFft final : public LocalFft {
 public:
  RealFft(const Batch& forward, const Batch& backward) : forward_(forward), backward_(backward) {}

  void run(std::byte* data, std::int64_t count, Direction direction) override {
    (direction == Direction::forward ? forward_ : backward_).run(data, count, direction, work_);
  }

 private:
  BatchInParts forward_;
  BatchInParts backward_;
  Buffer work_;
};

class ComplexFft final : public LocalFft {
 public:
  ComplexFft(const Batch& slab, std::int64_t slab_bytes) : slab_(slab), columns_(slab.count), slab_bytes_(slab_bytes) {}

  void run(std::byte* data, std::int64_t count, Direction direction) override {
    for (std::int64_t i = 0; i < count; ++i) slab_.run(data + i * slab_bytes_, columns_, direction, work_);
  }

 private:
  BatchInParts slab_;
  std::int64_t columns_;
  std::int64_t slab_bytes_;
  Buffer work_;
};

}  // namespace

Memory local_fft_memory() { return Memory::device; }

std::unique_ptr<LocalFft> plan_real(int real_bytes, std::int64_t count, const Shape& lengths) {
  const std::vector<long long> sizes(lengths.begin(), lengths.end());
  const std::int64_t half = lengths.back() / 2 + 1;
  const std::int64_t modes = product(lengths) / lengths.back() * half;
  Side real{sizes, 1, 2 * modes};
  Side complex{sizes, 1, modes};
  real.padded.back() = 2 * half;
  complex.padded.back() = half;
  const bool single = real_bytes == sizeof(float);
  const std::int64_t bytes = 2 * modes * real_bytes;
  return std::make_unique<RealFft>(
      Batch{sizes, real, complex, single ? CUFFT_R2C : CUFFT_D2Z, count, bytes, count * bytes},
      Batch{sizes, complex, real, single ? CUFFT_C2R : CUFFT_Z2D, count, bytes, count * bytes});
}

std::unique_ptr<LocalFft> plan_complex(int real_bytes, std::int64_t outer, std::int64_t length, std::int64_t inner) {
  const Side side{{length}, inner, 1};
  const std::int64_t slab_bytes = 2 * length * inner * real_bytes;
  const cufftType type = real_bytes == sizeof(float) ? CUFFT_C2C : CUFFT_Z2Z;
  return std::make_unique<ComplexFft>(Batch{{length}, side, side, type, inner, 2 * real_bytes, outer * slab_bytes},
                                      slab_bytes);
}

}  // namespace templat::detail
