// Under mpirun, prints the turn by which each worker would choose its GPU.

#include <iostream>

#include "cli/searchers/mpi.hpp"

int main() try {
    return mpi::run([](const fsig::Searcher&, int) { return 0; },
                    [](unsigned turn) {
                        std::cout << std::to_string(turn) + "\n" << std::flush;
                        return fsig::Searcher{};
                    });
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
}
