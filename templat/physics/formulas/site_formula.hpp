#pragma once

// Formulas that are evaluated at every site by a small interpreter, so that changing one compiles nothing.

#include <set>

#include "templat/cosmology/matter.hpp"
#include "templat/physics/formulas/interpreter.hpp"

namespace templat::detail {

/// Evaluates formulas of one moment. Their names are the coordinates, the constants, t, a and H, and the variables,
/// which the sectors supply once for all of them. It may use the sites of the transform. Everything is collective.
class SiteFormulas {
 public:
  SiteFormulas(Matter& matter, const Moment& moment) : matter_(matter), universe_(matter.universe), moment_(moment) {}

  /// With a `mask`, it writes the product, which is 0 wherever the mask is.
  void write(const Formula& formula, const Block& target, const Formula* mask = nullptr);
  /// An array with the strides of the state's that holds the formula, and must not be changed.
  SharedStorage array_of(const Formula& formula);
  /// The same without an array of its own. It holds until the transform's sites are next used.
  Block sites_of(const Formula& formula);

 private:
  void add(const Formula& formula, Program& program);

  void add_derivative(const Formula& call, Program& program);
  double mean_of(const Formula& formula);
  Instruction instruction_for(const Formula& name);
  SharedStorage array_of(const SiteVariable& variable);

  Matter& matter_;
  const Universe& universe_;
  Moment moment_;
  std::map<std::string, SharedStorage> variables_;  ///< By their groups.
  Storages arguments_;                              ///< Of the derivatives.
};

/// Writes one formula to the sites of the transform. Collective.
inline void write_formula(Matter& matter, const Formula& formula, const Moment& moment = {},
                          const Formula* mask = nullptr) {
  SiteFormulas(matter, moment).write(formula, matter.bench().transform.sites(), mask);
}

/// Warns once for each key whose formula has no value at some sites.
class ValueWatch {
 public:
  /// `total` is any sum of the formula over its sites, the same on all ranks.
  void look_at(double total, const std::string& key, double t);

 private:
  std::set<std::string> reported_;
};

/// How many arrays one SiteFormulas borrows to write all these formulas.
int arrays_for_formulas(const std::vector<Formula>& formulas, const FormulaNames& names);

/// The variable that a formula consists of, if it is no more than that and no slope. Otherwise null.
const SiteVariable* plain_variable(const Formula& formula, const FormulaNames& names);

}  // namespace templat::detail
