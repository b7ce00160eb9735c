#include "templat/linalg/gemm.hpp"

#include <random>

#include "support.hpp"
#include "templat/core/buffer.hpp"
#include "templat/tuning/tuner.hpp"

namespace templat::test {
namespace {

using namespace detail;

enum Form { plain, transposed, strided };

/// A batch of random matrices with gaps between their rows.
template <typename T>
struct Sample {
  Matrix<T> host;
  std::vector<T> values;

  Sample(std::int64_t rows, std::int64_t columns, std::int64_t batches, Form form, std::mt19937& random) {
    const std::int64_t step = form == strided ? 2 : 1;
    host = form == transposed ? Matrix<T>{nullptr, columns, rows, rows + 3}.transposed()
                              : Matrix<T>{nullptr, rows, columns, step * columns + 1, step};
    host.batch_stride = (rows + 3) * (2 * columns + 1);
    values.resize(batches * host.batch_stride);
    for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(random);
  }

  T& at(std::int64_t batch, std::int64_t i, std::int64_t j) {
    return values[batch * host.batch_stride + i * host.row_stride + j * host.column_stride];
  }

  [[nodiscard]] Matrix<T> in(const Buffer& buffer) const {
    Matrix<T> matrix = host;
    matrix.data = buffer.data<T>();
    return matrix;
  }
};

struct Sizes {
  std::int64_t m, n, k, batches;
};

template <typename T>
void check_product(const Sizes& sizes, const std::array<Form, 3>& forms, T alpha, T beta, std::mt19937& random) {
  INFO(sizes.m, " ", sizes.n, " ", sizes.k, " forms ", forms[0], forms[1], forms[2], " beta ", beta);
  Sample<T> a(sizes.m, sizes.k, sizes.batches, forms[0], random);
  Sample<T> b(sizes.k, sizes.n, sizes.batches, forms[1], random);
  Sample<T> c(sizes.m, sizes.n, sizes.batches, forms[2], random);
  Sample<T> expected = c;
  for (std::int64_t batch = 0; batch < sizes.batches; ++batch)
    for (std::int64_t i = 0; i < sizes.m; ++i)
      for (std::int64_t j = 0; j < sizes.n; ++j) {
        long double sum = 0;
        for (std::int64_t l = 0; l < sizes.k; ++l)
          sum += static_cast<long double>(a.at(batch, i, l)) * b.at(batch, l, j);
        expected.at(batch, i, j) = static_cast<T>(alpha * sum + beta * c.at(batch, i, j));
        if (beta == 0) c.at(batch, i, j) = std::numeric_limits<T>::quiet_NaN();
      }
  if (alpha == 0) std::fill(a.values.begin(), a.values.end(), std::numeric_limits<T>::quiet_NaN());

  const Buffer device_a = Buffer::from_host("a", a.values);
  const Buffer device_b = Buffer::from_host("b", b.values);
  const auto multiply = [&](const std::string& variant) {
    const Buffer device_c = Buffer::from_host("c", c.values);
    gemm(alpha, a.in(device_a), b.in(device_b), beta, c.in(device_c), {.batches = sizes.batches, .variant = variant});
    std::vector<T> found = device_c.to_host<T>();
    // The gaps are compared too: they must be as they were.
    CHECK(relative_difference({found.begin(), found.end()}, {expected.values.begin(), expected.values.end()}) <
          4 * std::sqrt(sizes.k + 1) * std::numeric_limits<T>::epsilon());
    return found;
  };
  multiply("");
  const bool vendor_takes_it = std::count(forms.begin(), forms.end(), strided) == 0 && sizes.k > 0 && alpha != 0;
  if (gemm_variants().back() == "vendor" && vendor_takes_it) multiply("vendor");
  const std::vector<T> bits = multiply("mdrange");
  CHECK(multiply("thin") == bits);
  const std::vector<std::string> gpu_tiles{"128x64x8", "64x64x8", "128x128x16", "32x64x4"};
  for (const std::string& tile : on_gpu ? gpu_tiles : std::vector<std::string>{"192x256", "96x128"}) {
    pin_tuning("gemm", "tiled.tile=" + tile);
    CHECK(multiply("tiled") == bits);
    remove_pins();
  }
}

}  // namespace

TEST_SUITE("long") {
  TEST_CASE_TEMPLATE("every GEMM variant multiplies any shapes and strides, and ours agree bit for bit", T, float,
                     double) {
    std::mt19937 random(2);
    for (const Sizes& sizes : {Sizes{1, 1, 1, 1}, Sizes{8, 1031, 8, 2}, Sizes{3, 3, 300, 5}, Sizes{131, 133, 141, 1},
                               Sizes{5, 7, 0, 1}, Sizes{0, 4, 3, 1}})
      for (int form = 0; form < 9; ++form)
        check_product<T>(sizes,
                         {Form(form % 3), Form(form / 3),
                          Form(form == 4   ? 1
                               : form == 8 ? 2
                                           : 0)},
                         1.5, form % 2 == 0 ? 0 : -0.5, random);
    check_product<T>({9, 20, 6, 1}, {plain, plain, plain}, 0, 2, random);
  }

  TEST_CASE("GEMM refuses sizes that do not match") {
    CHECK(contains(error_of([] {
                     gemm(1.0, {nullptr, 2, 3}, {nullptr, 4, 5}, 0.0, {nullptr, 2, 5});
                   }),
                   "2 x 3 by 4 x 5"));
  }
}

}  // namespace templat::test
