// Feeds mutated text to the parsers, which must read it or refuse it. Usage: fuzz_parsers SEED TRIALS FILE...

#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>

#include "templat/core/errors.hpp"
#include "templat/core/runtime.hpp"
#include "templat/io/number_table.hpp"
#include "templat/io/parameters.hpp"
#include "templat/io/text.hpp"
#include "templat/model/text/text_model.hpp"

namespace {

using namespace templat;
using namespace templat::detail;

std::string mutated(std::string text, std::mt19937& random) {
  static const std::vector<std::string> pieces = split(
      "( ) [ ] | ^ ** * / // - + , ; = # \" \n \r \t e d . 0 9e99 1e-400 pi N dt sqrt( \xe2\x88\x92 \xff\xfe "
      "\xef\xbb\xbf",
      " ");
  for (auto changes = 1 + random() % 8; changes > 0; --changes) {
    const std::size_t at = random() % (text.size() + 1);
    const auto kind = random() % 5;
    if (kind == 0) text.erase(at, random() % 40);
    if (kind == 1) text.insert(at, 1, static_cast<char>(random()));
    if (kind == 2) text.insert(at, text.substr(random() % (text.size() + 1), random() % 30));
    if (kind >= 3)
      text.insert(kind == 3 ? at : std::min(text.find('\n', at), text.size()), pieces[random() % pieces.size()]);
  }
  return text;
}

void read_as_parameters(const std::string& path) {
  Parameters parameters;
  parameters.add_text(read_text(path, "file", Parameters::most_file_bytes, Communicator()), path);
  parameters.alias("energy_snapshot", "snapshots");
  parameters.integer("N", 8, 2, 5000);
  for (const char* key : {"dt", "kIR", "lambda", "tMax", "omegaEoS"}) parameters.real(key, 1);
  parameters.reals("initial_amplitudes", 2, 0);
  parameters.boolean("print_headers", false);
  parameters.choice("evolver", {"LF", "VV2", "RK2"});
  parameters.words("snapshots");
  parameters.tolerate_unknown();
  parameters.finish();
}

}  // namespace

int main(int argc, char** argv) try {
  const Runtime runtime(argc, argv);
  if (argc < 3) throw InputError("usage: fuzz_parsers SEED TRIALS FILE...");
  std::mt19937 random(std::stoul(argv[1]));
  std::vector<std::string> seeds{"k F G\n1 2e3 3\n4,5,6\n",
                                 "N = 2^5\ndt = (1 + |kIR|)/sqrt(N)\nkIR = 2*pi/tMax\ntMax=3\n"};
  for (int i = 3; i < argc; ++i)
    seeds.push_back(read_text(argv[i], "file", Parameters::most_file_bytes, Communicator()));
  const std::string path = std::filesystem::temp_directory_path() / concat("templat-fuzz-", std::random_device()());
  long accepted = 0;
  for (long trial = 0; trial < std::stol(argv[2]); ++trial) {
    const std::size_t which = random() % 4 == 0 ? random() % 2 : random() % seeds.size();
    std::ofstream(path, std::ios::binary) << mutated(seeds[which], random);
    try {
      if (which == 0)
        read_number_table(path, 3, Communicator());
      else if (seeds[which].find("potential =") != std::string::npos)
        static_cast<void>(TextModel(read_text(path, "file", Parameters::most_file_bytes, Communicator()), path));
      else
        read_as_parameters(path);
      ++accepted;
    } catch (const InputError&) {
      continue;
    }
  }
  std::filesystem::remove(path);
  std::cout << accepted << " of " << argv[2] << " were read, and the others refused." << std::endl;
} catch (const std::exception& error) {
  std::cerr << error.what() << std::endl;
  return 1;
}
