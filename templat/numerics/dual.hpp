#pragma once

// Forward-mode automatic differentiation. A potential only ever sees this number type.

#include <limits>
#include <numbers>
#include <type_traits>

#include "templat/parallel/array.hpp"
#include "templat/parallel/functions.hpp"
#include "templat/parallel/logic.hpp"

namespace templat::detail {

template <typename T, int Count>
struct Dual;

template <typename T>
struct BaseType {
  using type = T;
};

template <typename T, int Count>
struct BaseType<Dual<T, Count>> : BaseType<T> {};

template <typename Number>
concept Plain = std::is_arithmetic_v<Number>;

/// The functions of a Dual whose names a model may have given to functions of its own. Only a Dual among their
/// arguments makes them visible, and they take it through a conversion, so the model's own are always the better match.
template <typename Number>
struct YieldingFunctions {
  struct Argument {
    Number number;

    KOKKOS_FORCEINLINE_FUNCTION Argument(const Number& x) : number(x) {}
    template <Plain Constant>
    KOKKOS_FORCEINLINE_FUNCTION Argument(Constant x) : number(x) {}
  };

  KOKKOS_FORCEINLINE_FUNCTION friend Number asin(const Argument& x) { return x.number.arc_sine(); }
  KOKKOS_FORCEINLINE_FUNCTION friend Number acos(const Argument& x) { return x.number.arc_cosine(); }
  KOKKOS_FORCEINLINE_FUNCTION friend Number asinh(const Argument& x) { return x.number.area_sine(); }
  KOKKOS_FORCEINLINE_FUNCTION friend Number atanh(const Argument& x) { return x.number.area_tangent(); }
  KOKKOS_FORCEINLINE_FUNCTION friend Number erf(const Argument& x) { return x.number.error_function(); }
  // At the origin these two are 0, and so are their derivatives.
  KOKKOS_FORCEINLINE_FUNCTION friend Number atan2(const Argument& y, const Argument& x) {
    return y.number.angle_over(x.number);
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Number hypot(const Argument& x, const Argument& y) {
    return x.number.length_with(y.number);
  }
  // These two have no derivative where they jump, and count as constant everywhere.
  KOKKOS_FORCEINLINE_FUNCTION friend Number floor(const Argument& x) { return std::floor(x.number.plain()); }
  KOKKOS_FORCEINLINE_FUNCTION friend Number sign(const Argument& x) { return logic::sign(x.number.plain()); }

  KOKKOS_FORCEINLINE_FUNCTION friend Number min(const Argument& x, const Argument& y) {
    return x.number.replaced_if(logic::second_is_least(x.number.plain(), y.number.plain()), y.number);
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Number max(const Argument& x, const Argument& y) {
    return x.number.replaced_if(logic::second_is_least(-x.number.plain(), -y.number.plain()), y.number);
  }
};

/// A value and its derivatives by `Count` variables; T is itself a Dual for second derivatives.
/// Once inlined, `depends` is known to the compiler, which then drops the zeros: it may not fold 0 * x.
template <typename T, int Count>
struct Dual : YieldingFunctions<Dual<T, Count>> {
  using Base = typename BaseType<T>::type;

  T value{};
  Array<T, Count> slope{};
  Array<bool, Count> depends{};

  Dual() = default;
  // Member by member: GCC keeps a struct that is copied as bytes in memory, and then does not vectorise.
  KOKKOS_FORCEINLINE_FUNCTION Dual(const Dual& other) : YieldingFunctions<Dual>() { *this = other; }
  KOKKOS_FORCEINLINE_FUNCTION Dual& operator=(const Dual& other) {
    value = other.value;
    TEMPLAT_UNROLL
    for (int i = 0; i < Count; ++i) {
      slope[i] = other.slope[i];
      depends[i] = other.depends[i];
    }
    return *this;
  }
  template <Plain Number>
  KOKKOS_FORCEINLINE_FUNCTION Dual(Number constant) : value(static_cast<Base>(constant)) {}

  KOKKOS_FORCEINLINE_FUNCTION static Dual variable(const T& at, int which) {
    Dual result;
    result.value = at;
    result.slope[which] = T(1);
    result.depends[which] = true;
    return result;
  }

  /// f(*this), given f and f' at `value`.
  KOKKOS_FORCEINLINE_FUNCTION Dual chain(const T& f, const T& derivative) const {
    Dual result = *this;
    result.value = f;
    TEMPLAT_UNROLL
    for (int i = 0; i < Count; ++i)
      if (depends[i]) result.slope[i] = derivative * slope[i];
    return result;
  }

  /// Adds the derivatives of `other` to ours.
  KOKKOS_FORCEINLINE_FUNCTION Dual plus_slopes(const Dual& other) const {
    Dual result = *this;
    TEMPLAT_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (other.depends[i]) result.slope[i] = depends[i] ? slope[i] + other.slope[i] : other.slope[i];
      result.depends[i] = depends[i] || other.depends[i];
    }
    return result;
  }

  /// The value without any derivative.
  KOKKOS_FORCEINLINE_FUNCTION Base plain() const {
    if constexpr (Plain<T>)
      return value;
    else
      return value.plain();
  }

  /// `other` if the condition holds, and otherwise this, with no branch.
  KOKKOS_FORCEINLINE_FUNCTION Dual replaced_if(bool holds, const Dual& other) const;

  // What the YieldingFunctions call.
  KOKKOS_FORCEINLINE_FUNCTION Dual arc_sine() const;
  KOKKOS_FORCEINLINE_FUNCTION Dual arc_cosine() const;
  KOKKOS_FORCEINLINE_FUNCTION Dual area_sine() const;
  KOKKOS_FORCEINLINE_FUNCTION Dual area_tangent() const;
  KOKKOS_FORCEINLINE_FUNCTION Dual error_function() const;
  KOKKOS_FORCEINLINE_FUNCTION Dual angle_over(const Dual& x) const;
  KOKKOS_FORCEINLINE_FUNCTION Dual length_with(const Dual& y) const;

  // Plain numbers convert to constants, so these serve mixed arithmetic too.
  KOKKOS_FORCEINLINE_FUNCTION friend Dual operator+(const Dual& x) { return x; }
  KOKKOS_FORCEINLINE_FUNCTION friend Dual operator-(const Dual& x) { return x.chain(-x.value, T(-1)); }
  KOKKOS_FORCEINLINE_FUNCTION friend Dual operator+(const Dual& x, const Dual& y) {
    Dual result = x.plus_slopes(y);
    result.value = x.value + y.value;
    return result;
  }
  KOKKOS_FORCEINLINE_FUNCTION friend Dual operator-(const Dual& x, const Dual& y) { return x + -y; }
  KOKKOS_FORCEINLINE_FUNCTION friend Dual operator*(const Dual& x, const Dual& y) {
    const T product = x.value * y.value;
    return x.chain(product, y.value).plus_slopes(y.chain(product, x.value));
  }
  /// By a constant, the one division leaves the loop over sites.
  KOKKOS_FORCEINLINE_FUNCTION friend Dual operator/(const Dual& x, const Dual& y) {
    const T inverse = T(1) / y.value;
    return x * y.chain(inverse, -inverse * inverse);
  }

  KOKKOS_FORCEINLINE_FUNCTION Dual& operator+=(const Dual& x) { return *this = *this + x; }
  KOKKOS_FORCEINLINE_FUNCTION Dual& operator-=(const Dual& x) { return *this = *this - x; }
  KOKKOS_FORCEINLINE_FUNCTION Dual& operator*=(const Dual& x) { return *this = *this * x; }
  KOKKOS_FORCEINLINE_FUNCTION Dual& operator/=(const Dual& x) { return *this = *this / x; }

  KOKKOS_FORCEINLINE_FUNCTION friend bool operator<(const Dual& x, const Dual& y) { return x.value < y.value; }
  KOKKOS_FORCEINLINE_FUNCTION friend bool operator>(const Dual& x, const Dual& y) { return x.value > y.value; }
  KOKKOS_FORCEINLINE_FUNCTION friend bool operator<=(const Dual& x, const Dual& y) { return x.value <= y.value; }
  KOKKOS_FORCEINLINE_FUNCTION friend bool operator>=(const Dual& x, const Dual& y) { return x.value >= y.value; }
};

// `formula` is the derivative, in terms of the argument x and the result f.
#define TEMPLAT_DIFFERENTIATE(function, formula)                                    \
  template <typename T, int Count>                                                  \
  KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> function(const Dual<T, Count>& dual) { \
    using maths::function;                                                          \
    const T& x = dual.value;                                                        \
    const T f = function(x);                                                        \
    return dual.chain(f, formula);                                                  \
  }

TEMPLAT_DIFFERENTIATE(sqrt, T(0.5) / f)
TEMPLAT_DIFFERENTIATE(exp, f)
TEMPLAT_DIFFERENTIATE(log, T(1) / x)
TEMPLAT_DIFFERENTIATE(log1p, T(1) / (T(1) + x))
TEMPLAT_DIFFERENTIATE(tan, T(1) + f * f)
TEMPLAT_DIFFERENTIATE(atan, T(1) / (T(1) + x * x))

#undef TEMPLAT_DIFFERENTIATE

// The same as a member, with the derivative in terms of x.
#define TEMPLAT_DIFFERENTIATE(member, function, formula)                      \
  template <typename T, int Count>                                            \
  KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> Dual<T, Count>::member() const { \
    using maths::function, maths::exp, maths::sqrt;                           \
    const T& x = value;                                                       \
    return chain(function(x), formula);                                       \
  }

TEMPLAT_DIFFERENTIATE(arc_sine, asin, T(1) / sqrt((T(1) - x) * (T(1) + x)))
TEMPLAT_DIFFERENTIATE(arc_cosine, acos, T(-1) / sqrt((T(1) - x) * (T(1) + x)))
TEMPLAT_DIFFERENTIATE(area_sine, asinh, T(1) / sqrt(T(1) + x * x))
TEMPLAT_DIFFERENTIATE(area_tangent, atanh, T(1) / ((T(1) - x) * (T(1) + x)))
TEMPLAT_DIFFERENTIATE(error_function, erf, T(2 * std::numbers::inv_sqrtpi) * exp(-x * x))

#undef TEMPLAT_DIFFERENTIATE

/// An odd function and its derivative.
template <typename T>
struct OddAndEven {
  T odd;
  T even;
};

/// Up to here an exponential and its inverse are normal numbers.
template <typename T>
inline constexpr T largest_exponent = sizeof(T) == sizeof(float) ? 86 : 707;

/// The sine and the cosine.
template <Plain T>
KOKKOS_FORCEINLINE_FUNCTION OddAndEven<T> circular(T x) {
#ifdef __CUDA_ARCH__
  OddAndEven<T> both;
  ::sincos(x, &both.odd, &both.even);
  return both;
#else
  return {maths::sin(x), maths::cos(x)};
#endif
}

/// The hyperbolic sine and cosine, from one exponential.
template <Plain T>
KOKKOS_FORCEINLINE_FUNCTION OddAndEven<T> hyperbolic(T x) {
  // It is that of half the argument, and is kept finite, so that only the results overflow.
  const T excess = maths::expm1(smaller<T>(std::abs(x) / 2, largest_exponent<T>));
  const T half_sine = (excess + excess / (excess + 1)) / 2;
  const T half_cosine = excess + 1 - half_sine;
  return {std::copysign(2 * half_sine * half_cosine, x), multiply_add(2 * half_sine, half_sine, T(1))};
}

template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION OddAndEven<Dual<T, Count>> circular(const Dual<T, Count>& x) {
  const OddAndEven<T> both = circular(x.value);
  return {x.chain(both.odd, both.even), x.chain(both.even, -both.odd)};
}

template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION OddAndEven<Dual<T, Count>> hyperbolic(const Dual<T, Count>& x) {
  const OddAndEven<T> both = hyperbolic(x.value);
  return {x.chain(both.odd, both.even), x.chain(both.even, both.odd)};
}

#define TEMPLAT_ONE_OF_TWO(function, pair, member)                               \
  template <typename T, int Count>                                               \
  KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> function(const Dual<T, Count>& x) { \
    return pair(x).member;                                                       \
  }

TEMPLAT_ONE_OF_TWO(sin, circular, odd)
TEMPLAT_ONE_OF_TWO(cos, circular, even)
TEMPLAT_ONE_OF_TWO(sinh, hyperbolic, odd)
TEMPLAT_ONE_OF_TWO(cosh, hyperbolic, even)

/// tanh and its derivative, from one exponential. Unlike 1 - tanh^2, that keeps its digits on a plateau.
template <Plain T>
KOKKOS_FORCEINLINE_FUNCTION OddAndEven<T> tanh_and_slope(T x) {
  const T excess = maths::expm1(smaller<T>(2 * std::abs(x), largest_exponent<T>));
  const T inverse = 1 / (excess + 2);
  return {std::copysign(excess * inverse, x), 4 * inverse * (1 - inverse)};
}

template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION OddAndEven<Dual<T, Count>> tanh_and_slope(const Dual<T, Count>& x) {
  const OddAndEven<T> both = tanh_and_slope(x.value);
  return {x.chain(both.odd, both.even), x.chain(both.even, T(-2) * both.odd * both.even)};
}

TEMPLAT_ONE_OF_TWO(tanh, tanh_and_slope, odd)

#undef TEMPLAT_ONE_OF_TWO

/// Its derivative comes from the same exponential. That is of |x|, since expm1(x) + 1 has no digits left far below 0.
template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> expm1(const Dual<T, Count>& x) {
  if constexpr (Plain<T>) {
    const T excess = maths::expm1(larger<T>(x.value, smaller<T>(-x.value, largest_exponent<T>)));
    const T inverse = 1 / (excess + 1);
    return x.chain(x.value < 0 ? -excess * inverse : excess, x.value < 0 ? inverse : excess + 1);
  } else {
    return x.chain(expm1(x.value), exp(x.value));
  }
}

template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> abs(const Dual<T, Count>& x) {
  const T sign = x.value < T(0) ? T(-1) : T(1);
  return x.chain(sign * x.value, sign);
}

template <typename T, int Count, Plain Number>
KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> pow(const Dual<T, Count>& x, Number exponent) {
  using maths::pow;
  using Base = typename Dual<T, Count>::Base;
  const auto p = static_cast<Base>(exponent);
  if constexpr (Plain<T>) {
    // The lower power gives both. No choice may leave it unused, since GCC would then not vectorise its call.
    const T lower = pow(x.value, p == 0 ? 0 : p - 1);
    const T pole = x.value == 0 && p < 0 ? static_cast<T>(HUGE_VAL) : 0;
    return x.chain(smaller(lower, std::numeric_limits<T>::max()) * (p == 0 ? 1 : x.value) + pole, p * lower);
  } else {
    return x.chain(pow(x.value, p), p == 0 ? T(0) : T(p) * pow(x.value, p - 1));
  }
}

/// x where the condition holds, and otherwise 0, even if x is not finite.
template <Plain T>
KOKKOS_FORCEINLINE_FUNCTION T only_where(bool holds, T x) {
  if constexpr (!maths::is_vectorised) return holds ? x : 0;
  return logic::kept_if(holds, x);
}

template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> only_where(bool holds, const Dual<T, Count>& x) {
  Dual<T, Count> result = x;
  result.value = only_where(holds, x.value);
  TEMPLAT_UNROLL
  for (int i = 0; i < Count; ++i) result.slope[i] = only_where(holds, x.slope[i]);
  return result;
}

template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> Dual<T, Count>::replaced_if(bool holds, const Dual& other) const {
  return only_where(!holds, *this) + only_where(holds, other);
}

template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> Dual<T, Count>::angle_over(const Dual& x) const {
  using maths::atan2;
  // Moving the origin to (1, 0) needs no branch around the call, which a CPU could not vectorise.
  const T at_origin = T(x.plain() * x.plain() + plain() * plain() == 0 ? 1 : 0);
  const T angle = atan2(value, x.value + at_origin);
  const T inverse = T(1) / (x.value * x.value + value * value + at_origin);
  return chain(angle, x.value * inverse).plus_slopes(x.chain(angle, -value * inverse));
}

template <typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> Dual<T, Count>::length_with(const Dual& y) const {
  const Dual squared = *this * *this + y * y;
  const Base at_origin = squared.plain() == 0 ? 1 : 0;
  return sqrt(squared + at_origin) * (1 - at_origin);
}

/// x to a whole power, by multiplication.
template <int Exponent, Plain Number>
KOKKOS_FORCEINLINE_FUNCTION constexpr Number pow(Number x) {
  if constexpr (Exponent < 0)
    return 1 / pow<-Exponent>(x);
  else if constexpr (Exponent < 2)
    return Exponent == 0 ? 1 : x;
  else
    return pow<Exponent / 2>(x * x) * pow<Exponent % 2>(x);
}

template <int Exponent, typename T, int Count>
KOKKOS_FORCEINLINE_FUNCTION Dual<T, Count> pow(const Dual<T, Count>& x) {
  if constexpr (Exponent == 0)
    return 1;
  else
    return x.chain(pow<Exponent>(x.value), T(Exponent) * pow<Exponent - 1>(x.value));
}

}  // namespace templat::detail
