#include "templat/physics/formulas/site_formula.hpp"

#include "templat/lattice/expression.hpp"
#include "templat/lattice/halo.hpp"

namespace templat::detail {
namespace {

enum class Operation {
  number,
  coordinate,
  array,
  slope,
  negate,
  call,
  add,
  subtract,
  multiply,
  divide,
  power,
  less,
  greater,
  mask
};

struct Instruction {
  Operation operation;
  int which = 0;  ///< An axis, or a function in the order of `function_names`.
  double value = 0;
  const std::byte* array = nullptr;
};

KOKKOS_INLINE_FUNCTION double called(int function, double x) {
  switch (function) {
    case 0:
      return std::fabs(x);
    case 1:
      return std::atan(x);
    case 2:
      return std::cos(x);
    case 3:
      return std::cosh(x);
    case 4:
      return std::exp(x);
    case 5:
      return std::expm1(x);
    case 6:
      return std::log(x);
    case 7:
      return std::log1p(x);
    case 8:
      return std::sin(x);
    case 9:
      return std::sinh(x);
    case 10:
      return std::sqrt(x);
    case 11:
      return std::tan(x);
    default:
      return std::tanh(x);
  }
}

KOKKOS_INLINE_FUNCTION double combined(Operation operation, double x, double y) {
  switch (operation) {
    case Operation::add:
      return x + y;
    case Operation::subtract:
      return x - y;
    case Operation::multiply:
      return x * y;
    case Operation::divide:
      return x / y;
    case Operation::power:
      return y == 2 ? x * x : std::pow(x, y);
    case Operation::less:
      return x < y ? 1 : 0;
    case Operation::greater:
      return x > y ? 1 : 0;
    default:
      return y == 0 ? 0 : x * y;
  }
}

template <typename T>
struct Interpreter {
  /// Each level of brackets can hold a comparison, a sum, a product and a power open.
  static constexpr int deepest_stack = 4 * Formula::deepest + 4;

  const Instruction* program;
  int length;
  Index<3> strides;
  Index<3> origin;

  KOKKOS_INLINE_FUNCTION double operator()(const Index<3>& site) const {
    double stack[deepest_stack];
    int top = -1;
    const std::int64_t offset = offset_of(site, strides);
    for (int at = 0; at < length; ++at) {
      const Instruction next = program[at];
      const T* const array = reinterpret_cast<const T*>(next.array);
      if (next.operation == Operation::number)
        stack[++top] = next.value;
      else if (next.operation == Operation::coordinate)
        stack[++top] = next.value * static_cast<double>(origin[next.which] + site[next.which]);
      else if (next.operation == Operation::array)
        stack[++top] = array[offset];
      else if (next.operation == Operation::slope)
        stack[++top] = next.value * (array[offset + strides[next.which]] - array[offset]);
      else if (next.operation == Operation::negate)
        stack[top] = -stack[top];
      else if (next.operation == Operation::call)
        stack[top] = called(next.which, stack[top]);
      else {
        --top;
        stack[top] = combined(next.operation, stack[top], stack[top + 1]);
      }
    }
    return stack[0];
  }
};

class Translator {
 public:
  Translator(Matter& matter, const Moment& moment) : matter_(matter), universe_(matter.universe), moment_(moment) {}

  void add(const Formula& formula) {
    using Kind = Formula::Kind;
    if (formula.kind == Kind::number) return program.push_back({Operation::number, 0, formula.value});
    if (formula.kind == Kind::name) return program.push_back(instruction_for(formula));
    if (formula.kind == Kind::product) return add_product(formula);
    add(formula.operands[0]);
    if (formula.kind == Kind::negation) return program.push_back({Operation::negate});
    if (formula.kind == Kind::call) {
      const std::vector<std::string> names = function_names();
      return program.push_back(
          {Operation::call, static_cast<int>(std::find(names.begin(), names.end(), formula.text) - names.begin())});
    }
    static const std::map<char, Operation> signs{{'+', Operation::add},
                                                 {'-', Operation::subtract},

                                                 {'<', Operation::less},
                                                 {'>', Operation::greater}};
    for (std::size_t i = 1; i < formula.operands.size(); ++i) {
      add(formula.operands[i]);
      program.push_back({formula.kind == Kind::power ? Operation::power : signs.at(formula.text[i])});
    }
  }

  std::vector<Instruction> program;
  std::map<std::string, SharedStorage> arrays;  ///< By group.

 private:
  /// Its conditions come last.
  void add_product(const Formula& product) {
    program.push_back({Operation::number, 0, 1});
    for (const bool conditions : {false, true})
      for (std::size_t i = 0; i < product.operands.size(); ++i) {
        if (is_condition(product, i) != conditions) continue;
        add(product.operands[i]);
        program.push_back({conditions               ? Operation::mask
                           : product.text[i] == '*' ? Operation::multiply
                                                    : Operation::divide});
      }
  }

  Instruction instruction_for(const Formula& name) {
    const Geometry& geometry = universe_.geometry;
    if (const auto found = universe_.names.variables.find(name.text); found != universe_.names.variables.end()) {
      const SiteVariable& variable = found->second;
      const std::byte* const array = array_of(variable)->owned().data;
      if (variable.slope_axis < 0) return {Operation::array, 0, 0, array};
      refresh_ghosts({array_of(variable)});
      return {Operation::slope, variable.slope_axis, 1 / geometry.dx, array};
    }
    for (int d = 0; d < geometry.dimensions; ++d)
      if (name.text == coordinate_names(geometry)[d]) return {Operation::coordinate, geometry.axis_of(d), geometry.dx};
    return {Operation::number, 0, universe_.names.value_of(name, {{"t", moment_.t}, {"a", moment_.a}})};
  }

  const SharedStorage& array_of(const SiteVariable& variable) {
    SharedStorage& array = arrays[variable.group];
    if (array) return array;
    array = std::make_shared<FieldStorage>(matter_.bench().lattice, bytes_of(universe_.precision), 1);
    array->begin_writing();
    matter_.snapshot(variable.label, moment_, [&](const NamedBlock& taken) {
      if (taken.name == variable.group) copy_block(array->owned(), taken.block);
    });
    return array;
  }

  Matter& matter_;
  const Universe& universe_;
  Moment moment_;
};

}  // namespace

void write_formula(Matter& matter, const Formula& formula, const Moment& moment, const Formula* mask) {
  Workbench& bench = matter.bench();
  Translator translator(matter, moment);
  translator.add(formula);
  if (mask != nullptr) {
    translator.add(*mask);
    translator.program.push_back({Operation::mask});
  }
  const Buffer program = Buffer::from_host("formula", translator.program);
  const Block target = bench.transform.sites();
  const Shape& strides =
      translator.arrays.empty() ? target.strides : translator.arrays.begin()->second->owned().strides;
  const auto launch = [&]<typename T>(T /*type*/) {
    const Interpreter<T> value_at{program.data<Instruction>(), static_cast<int>(translator.program.size()),
                                  to_index<3>(strides), to_index<3>(bench.lattice->origin)};
    // Not by for_each_index: its promise that sites share no memory does not hold for the stack.
    const Box<3> sites{{}, to_index<3>(target.extents)};
    using Kernel = Store<T, 3, Interpreter<T>>;
    Kokkos::parallel_for(
        "formula", box_policy(sites),
        NDLambda<3, Kernel>{Kernel{reinterpret_cast<T*>(target.data), to_index<3>(target.strides), value_at}});
  };
  target.element_bytes == sizeof(float) ? launch(0.0F) : launch(0.0);
  fence();
}

}  // namespace templat::detail
