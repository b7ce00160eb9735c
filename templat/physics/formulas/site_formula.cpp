#include "templat/physics/formulas/site_formula.hpp"

#include "templat/core/log.hpp"
#include "templat/cosmology/measure/distribution.hpp"

namespace templat::detail {

void SiteFormulas::write(const Formula& formula, const Block& target, const Formula* mask) {
  Program program;
  add(formula, program);
  if (mask != nullptr) {
    add(*mask, program);
    program.push_back(instruction_of(BinaryStep::mask));
  }
  run_program(program, matter_.state, target);
}

SharedStorage SiteFormulas::array_of(const Formula& formula) {
  if (const SiteVariable* const variable = plain_variable(formula, universe_.names)) return array_of(*variable);
  SharedStorage array = matter_.bench().borrow();
  write(formula, array->owned());
  return array;
}

Block SiteFormulas::sites_of(const Formula& formula) {
  if (const SiteVariable* const variable = plain_variable(formula, universe_.names))
    return array_of(*variable)->owned();
  write(formula, matter_.bench().transform.sites());
  return matter_.bench().transform.sites();
}

SharedStorage SiteFormulas::array_of(const SiteVariable& variable) {
  if (!variable.array.empty()) return matter_.state.place_of(variable.array).array();
  SharedStorage& array = variables_[variable.group];
  if (array) return array;
  array = matter_.bench().borrow();
  matter_.snapshot(variable.label, moment_, [&](const NamedBlock& taken) {
    if (taken.name == variable.group) copy_block(array->owned(), taken.block);
  });
  return array;
}

/// The argument of a mean or of a derivative is worked out on the way, in a pass of its own.
void SiteFormulas::add(const Formula& formula, Program& program) {
  add_to_program(formula, program, [&](const Formula& leaf) {
    if (leaf.kind == Formula::Kind::name)
      program.push_back(instruction_for(leaf));
    else if (leaf.text == "mean")
      program.push_back({Operation::number, 0, mean_of(leaf.operands[0])});
    else
      add_derivative(leaf, program);
  });
}

double SiteFormulas::mean_of(const Formula& formula) {
  const double mean = mean_of_sites(matter_.bench(), sites_of(formula));
  // Dividing by a mean that has overflowed would give a wrong 0.
  return std::isfinite(mean) ? mean : NAN;
}

/// The Laplacian, the length of the gradient, or one part of the gradient.
void SiteFormulas::add_derivative(const Formula& call, Program& program) {
  const Geometry& geometry = universe_.geometry;
  const SharedStorage array = array_of(call.operands[0]);
  arguments_.push_back(array);
  matter_.state.refresh({array}, Ghosts::all);
  const bool is_laplacian = call.text == "laplacian";
  const bool is_length = call.text == "gradient";
  program.push_back({Operation::number});
  for (int d = 0; d < geometry.dimensions; ++d) {
    if (!is_laplacian && !is_length && call.text != "gradient_" + coordinate_names(geometry)[d]) continue;
    program.push_back({is_laplacian ? Operation::second_difference : Operation::centred_difference, geometry.axis_of(d),
                       std::pow(geometry.dx, is_laplacian ? -2 : -1), array->owned().data});
    if (is_length) program.push_back({Operation::square});
    program.push_back(instruction_of(BinaryStep::add));
  }
  if (is_length) program.push_back(instruction_of(UnaryStep::sqrt));
}

Instruction SiteFormulas::instruction_for(const Formula& name) {
  const Geometry& geometry = universe_.geometry;
  const FormulaNames& names = universe_.names;
  if (const auto found = names.variables.find(name.text); found != names.variables.end()) {
    const SiteVariable& variable = found->second;
    const SharedStorage array = array_of(variable);
    if (variable.slope_axis < 0) return {Operation::array, 0, 0, array->owned().data};
    matter_.state.refresh({array}, Ghosts::all);
    return {Operation::forward_difference, variable.slope_axis, 1 / geometry.dx, array->owned().data};
  }
  for (int d = 0; d < geometry.dimensions; ++d)
    if (name.text == coordinate_names(geometry)[d]) return {Operation::coordinate, geometry.axis_of(d), geometry.dx};
  // A model's own parameter H comes first.
  if (name.text == "H" && !names.constants.contains("H"))
    return {Operation::number, 0, matter_.measured_hubble.value_or(0)};
  return {Operation::number, 0, names.value_of(name, {{"t", moment_.t}, {"a", moment_.a}})};
}

void ValueWatch::look_at(double total, const std::string& key, double t) {
  if (std::isnan(total) && reported_.insert(key).second)
    warn(concat("at t = ", t, " the formula of ", key,
                " has no value at some sites, so its results are NaN or leave those sites out. Guard it with a "
                "comparison, as in (phi > 0) * log(phi)."));
}

const SiteVariable* plain_variable(const Formula& formula, const FormulaNames& names) {
  const auto found = names.variables.find(formula.text);
  const bool is_plain =
      formula.kind == Formula::Kind::name && found != names.variables.end() && found->second.slope_axis < 0;
  return is_plain ? &found->second : nullptr;
}

int arrays_for_formulas(const std::vector<Formula>& formulas, const FormulaNames& names) {
  std::set<std::string> groups;
  int arguments = 0;
  for (const Formula& formula : formulas)
    for_each_part(formula, [&](const Formula& part) {
      if (const auto found = names.variables.find(part.text);
          part.kind == Formula::Kind::name && found != names.variables.end() && found->second.array.empty())
        groups.insert(found->second.group);
      if (part.kind == Formula::Kind::special_call && part.text != "mean" &&
          plain_variable(part.operands[0], names) == nullptr)
        ++arguments;
    });
  return static_cast<int>(groups.size()) + arguments;
}

}  // namespace templat::detail
