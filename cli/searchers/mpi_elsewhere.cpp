// `fsig` itself does not link MPI, which would slow every command's start. It hands the whole
// command line to `fsig-mpi`, the same program with MPI in it.

#include <unistd.h>

#include <fstream>

#include "cli/searchers/mpi.hpp"
#include "fsig/error.hpp"

int mpi::run(const std::function<int(const fsig::Searcher& others, int count)>& /*lead*/,
             const std::function<fsig::Searcher(unsigned turn)>& /*local*/) {
    std::vector<std::string> words;
    std::ifstream line("/proc/self/cmdline");
    for (std::string word; std::getline(line, word, '\0');) words.push_back(word);
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    const auto program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("fsig-mpi");
    execv(program.c_str(), arguments.data());
    throw fsig::Error(
        fsig::Errc::unsupported,
        "--mpi needs " + program.string() +
            ", which is built where MPI is installed (on Debian, libopenmpi-dev and openmpi-bin)");
}
