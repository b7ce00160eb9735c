#include "templat/physics/formulas/interpreter.hpp"

#include "templat/lattice/centred_weights.hpp"
#include "templat/parallel/lambdas.hpp"

namespace templat::detail {
namespace {

/// A CPU takes each instruction for so many neighbouring sites, in a loop that it can vectorise.
constexpr int interpreted_together = on_gpu ? 1 : 64;

// These two find the step outside the loop over the sites.
template <int Step = 0>
KOKKOS_INLINE_FUNCTION void take_unary_step(int step, int count, double* x) {
  if (step == Step)
    for (int n = 0; n < count; ++n) x[n] = value_after(static_cast<UnaryStep>(Step), x[n]);
  else if constexpr (Step < static_cast<int>(UnaryStep::tanh))
    take_unary_step<Step + 1>(step, count, x);
}

template <int Step = 0>
KOKKOS_INLINE_FUNCTION void take_binary_step(int step, int count, double* x, const double* y) {
  constexpr auto own = static_cast<BinaryStep>(Step);
  if (step == Step)
    for (int n = 0; n < count; ++n)
      x[n] = own == BinaryStep::power && y[n] == 2 ? x[n] * x[n] : value_after(own, x[n], y[n]);
  else if constexpr (own != BinaryStep::mask)
    take_binary_step<Step + 1>(step, count, x, y);
}

template <typename T>
struct Interpreter {
  const Instruction* program;
  int length;
  Index<3> strides;
  Index<3> origin;
  CentredWeights weights;
  T* target;
  Index<3> target_strides;
  int along;  ///< The axis of the sites that are taken together, and their number on it.
  std::int64_t extent;

  KOKKOS_INLINE_FUNCTION void operator()(const Index<3>& group) const {
    Index<3> site = group;
    int count = 1;
    if constexpr (interpreted_together > 1) {
      site[along] *= interpreted_together;
      count = static_cast<int>(smaller<std::int64_t>(interpreted_together, extent - site[along]));
    }
    double stack[Formula::most_pending + 1][interpreted_together];  // A mask comes on top of its formula.
    int top = -1;
    for (int at = 0; at < length; ++at) {
      const Instruction next = program[at];
      if (next.operation == Operation::unary) {
        take_unary_step(next.which, count, stack[top]);
      } else if (next.operation == Operation::square) {
        for (int n = 0; n < count; ++n) stack[top][n] *= stack[top][n];
      } else if (next.operation == Operation::binary) {
        --top;
        take_binary_step(next.which, count, stack[top], stack[top + 1]);
      } else {
        load(next, site, count, stack[++top]);
      }
    }
    T* const first = target + offset_of(site, target_strides);
    for (int n = 0; n < count; ++n) first[n * target_strides[along]] = static_cast<T>(stack[0][n]);
  }

  KOKKOS_INLINE_FUNCTION void load(const Instruction& load, const Index<3>& site, int count, double* values) const {
    if (load.operation == Operation::number) {
      for (int n = 0; n < count; ++n) values[n] = load.value;
    } else if (load.operation == Operation::coordinate) {
      const std::int64_t first = origin[load.which] + site[load.which];
      for (int n = 0; n < count; ++n)
        values[n] = load.value * static_cast<double>(first + (load.which == along ? n : 0));
    } else {
      const T* const first = reinterpret_cast<const T*>(load.array) + offset_of(site, strides);
      const std::int64_t step = strides[along];
      if (load.operation == Operation::array)
        for (int n = 0; n < count; ++n) values[n] = first[n * step];
      else
        for (int n = 0; n < count; ++n) values[n] = difference(load, first + n * step);
    }
  }

  KOKKOS_INLINE_FUNCTION double difference(const Instruction& load, const T* here) const {
    const std::int64_t stride = strides[load.which];
    if (load.operation == Operation::forward_difference) return load.value * (here[stride] - *here);
    double sum = 0;
    for (int r = 1; r <= weights.radius; ++r) {
      const double ahead = static_cast<double>(here[r * stride]) - *here;
      const double behind = static_cast<double>(here[-r * stride]) - *here;
      sum += load.operation == Operation::centred_difference ? weights.first[r - 1] * (ahead - behind)
                                                             : weights.second[r - 1] * (ahead + behind);
    }
    return load.value * sum;
  }
};

/// Works out once what is the same at every site.
Program with_numbers_folded(const Program& program) {
  Program folded;
  const auto ends_in_numbers = [&](std::ptrdiff_t count) {
    return std::ssize(folded) >= count && std::all_of(folded.end() - count, folded.end(), [](const Instruction& each) {
             return each.operation == Operation::number;
           });
  };
  for (const Instruction& next : program) {
    if (next.operation == Operation::unary && ends_in_numbers(1)) {
      take_unary_step(next.which, 1, &folded.back().value);
    } else if (next.operation == Operation::square && ends_in_numbers(1)) {
      folded.back().value *= folded.back().value;
    } else if (next.operation == Operation::binary && ends_in_numbers(2)) {
      const double second = folded.back().value;
      folded.pop_back();
      take_binary_step(next.which, 1, &folded.back().value, &second);
    } else {
      folded.push_back(next);
    }
  }
  return folded;
}

template <typename T>
void run_program_as(const Instruction* program, int length, const State& state, const Block& target) {
  const int along = target.extents[2] > 1 ? 2 : 0;
  const Interpreter<T> kernel{program,
                              length,
                              state.grid().strides,
                              to_index<3>(state.decomposition().origin),
                              centred_weights(state.universe().geometry.radius),
                              reinterpret_cast<T*>(target.data),
                              to_index<3>(target.strides),
                              along,
                              target.extents[along]};
  Box<3> groups{{}, to_index<3>(target.extents)};
  groups.end[along] = divide_up(groups.end[along], interpreted_together);
  // Not by for_each_index: its promise that sites share no memory does not hold for the stack.
  Kokkos::parallel_for("formula", box_policy(groups), NDLambda<3, Interpreter<T>>{kernel});
}

}  // namespace

void add_to_program(const Formula& formula, Program& program, const std::function<void(const Formula&)>& add_leaf) {
  using Kind = Formula::Kind;
  if (formula.kind == Kind::number) return program.push_back({Operation::number, 0, formula.value});
  if (formula.kind == Kind::name || formula.kind == Kind::special_call) return add_leaf(formula);
  if (formula.kind == Kind::product) {
    // Its conditions come last.
    program.push_back({Operation::number, 0, 1});
    for (const bool conditions : {false, true})
      for (std::size_t i = 0; i < formula.operands.size(); ++i) {
        if (is_condition(formula, i) != conditions) continue;
        add_to_program(formula.operands[i], program, add_leaf);
        program.push_back(instruction_of(conditions ? BinaryStep::mask : binary_step_of(formula, i)));
      }
    return;
  }
  add_to_program(formula.operands[0], program, add_leaf);
  if (formula.operands.size() == 1) program.push_back(instruction_of(unary_step_of(formula)));
  if (formula.kind == Kind::power && formula.operands[1].kind == Kind::number && formula.operands[1].value == 2)
    return program.push_back({Operation::square});
  for (std::size_t i = 1; i < formula.operands.size(); ++i) {
    add_to_program(formula.operands[i], program, add_leaf);
    program.push_back(instruction_of(binary_step_of(formula, i)));
  }
}

void run_program(const Program& program, const State& state, const Block& target) {
  const Program folded = with_numbers_folded(program);
  const Buffer copy = Buffer::from_host("formula", folded);
  (target.element_bytes == sizeof(float)
       ? run_program_as<float>
       : run_program_as<double>)(copy.data<Instruction>(), static_cast<int>(folded.size()), state, target);
  fence();
}

}  // namespace templat::detail
