#include "support.hpp"

namespace templat::test {

TEST_CASE("an error on one rank reaches every rank with its kind and its words") {
  const Communicator ranks;
  const bool last = ranks.rank() == ranks.size() - 1;
  CHECK(error_of<InputError>([&] {
          ranks.together([&] {
            if (last) throw InputError("bad ", 7);
          });
        }) == "bad 7");
  CHECK(error_of<RunError>([&] { ranks.on_root([] { throw std::out_of_range("lost"); }); }) == "lost");
  CHECK_NOTHROW(ranks.together([] {}));
}

}  // namespace templat::test
