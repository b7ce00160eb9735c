// The commands that the Python package holds.

#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <iostream>

#include "commands.hpp"
#include "templat/model/model_compiler.hpp"

namespace templat::app {

bool is_python_command(std::string_view name) { return name == "plot" || name == "scan" || name == "converge"; }

int run_python(char** argv) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path program = fs::read_symlink("/proc/self/exe", error);
  if (error) program = fs::absolute(argv[0]);
  std::string launcher = detail::data_directory() + "/python/templat-python";
  setenv("TEMPLAT_PROGRAM", program.c_str(), 1);
  argv[0] = launcher.data();
  execv(argv[0], argv);
  std::cerr << "error: cannot start " << launcher << ": " << std::strerror(errno) << ". Install templat again."
            << std::endl;
  return 3;
}

}  // namespace templat::app
