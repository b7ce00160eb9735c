#pragma once

// A formula as the program of a stack machine, and the kernel that runs it at every site.

#include "templat/cosmology/state.hpp"
#include "templat/io/formula_arithmetic.hpp"

namespace templat::detail {

/// Those from `square` on replace the values on top of the stack. The others put a value there.
enum class Operation {
  number,
  coordinate,
  array,
  forward_difference,
  centred_difference,
  second_difference,
  square,
  unary,
  binary
};

struct Instruction {
  Operation operation;
  int which = 0;                     ///< An axis, a UnaryStep or a BinaryStep.
  double value = 0;                  ///< The number, or the factor of a coordinate or a difference.
  const std::byte* array = nullptr;  ///< It has the strides of the state's arrays.
};

using Program = std::vector<Instruction>;

inline Instruction instruction_of(UnaryStep step) { return {Operation::unary, static_cast<int>(step)}; }
inline Instruction instruction_of(BinaryStep step) { return {Operation::binary, static_cast<int>(step)}; }

/// Appends the instructions of a formula. `add_leaf` appends those of each name and special call in it.
void add_to_program(const Formula& formula, Program& program, const std::function<void(const Formula&)>& add_leaf);

/// Writes its result to each of this rank's sites.
void run_program(const Program& program, const State& state, const Block& target);

}  // namespace templat::detail
