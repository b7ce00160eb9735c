#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include "support.hpp"
#include "templat/core/runtime.hpp"

int main(int argc, char** argv) {
  const templat::Runtime runtime(argc, argv);
  const templat::test::Scratch cache;
  setenv("TEMPLAT_CACHE", cache.path().c_str(), 1);
  doctest::Context context(argc, argv);
  if (templat::Communicator().rank() > 0) context.setOption("minimal", true);
  return context.run();
}
