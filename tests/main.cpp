#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "templat/core/communicator.hpp"
#include "templat/core/runtime.hpp"

int main(int argc, char** argv) {
  const templat::Runtime runtime(argc, argv);
  doctest::Context context(argc, argv);
  if (templat::Communicator().rank() > 0) context.setOption("minimal", true);
  return context.run();
}
