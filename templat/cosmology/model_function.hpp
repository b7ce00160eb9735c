#pragma once

// What a model offers to sectors beside its statements.

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace templat::detail {

class FieldStorage;
class State;

struct ModelScalar {
  std::string name;
  double initial_value;  ///< The homogeneous one, in units of f_star.
};

/// A function that is compiled with the model. It takes the real scalars, and perhaps more, and has several results.
class ModelFunction {
 public:
  std::vector<double> operator()(const std::vector<double>& arguments) const { return at_point_(arguments); }
  /// At every site, from the arrays of the state with these names to its work space. Later results may be left out.
  void write(State& state, const std::vector<std::string>& arguments, const std::vector<std::string>& results) const;

  // The rest is for the library's own use.
  using Arrays = std::vector<std::shared_ptr<FieldStorage>>;
  using AtPoint = std::function<std::vector<double>(const std::vector<double>&)>;
  using AtSites = std::function<void(const State&, const Arrays& arguments, const Arrays& results)>;
  ModelFunction(int arguments, int results, AtPoint at_point, AtSites at_sites)
      : arguments_(arguments), results_(results), at_point_(std::move(at_point)), at_sites_(std::move(at_sites)) {}

 private:
  int arguments_;
  int results_;
  AtPoint at_point_;
  AtSites at_sites_;
};

}  // namespace templat::detail
