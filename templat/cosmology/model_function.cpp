#include "templat/cosmology/model_function.hpp"

#include "templat/cosmology/state.hpp"

namespace templat::detail {

void ModelFunction::write(State& state, const std::vector<std::string>& arguments,
                          const std::vector<std::string>& results) const {
  if (std::ssize(arguments) != arguments_ || std::ssize(results) > results_)
    throw InputError("a sector calls a function of the model with ", arguments.size(), " arguments and ",
                     results.size(), " results. Give it ", arguments_, ", and at most ", results_, ".");
  Storages read;
  Storages written;
  for (const std::string& name : arguments) read.push_back(state.place_of(name).array());
  for (const std::string& name : results) written.push_back(state.work_space(name));
  at_sites_(state, read, written);
}

}  // namespace templat::detail
