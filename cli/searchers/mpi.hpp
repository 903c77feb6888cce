#pragma once

#include "fsig/setup.hpp"

/// Spreads the search for primes over the ranks of an MPI job. Rank 0 runs the setup, and sends the
/// other ranks only the public hash key K and ranges of indices.
namespace mpi {

/// Joins the job. On rank 0 it calls `lead` with the searcher that stands for the other ranks and
/// with their count, and returns its exit code. On the others it searches with what `local` makes,
/// until rank 0 is done, and returns 0. The workers on each node get the turns 0, 1, 2 and so on,
/// so that they can choose different GPUs.
///
/// If rank 0 or a worker fails half-way, the job cannot shut down cleanly. A worker's exception is
/// then passed on, and the process must exit with an error, which makes `mpirun` end the rest.
int run(const std::function<int(const fsig::Searcher& others, int count)>& lead,
        const std::function<fsig::Searcher(unsigned turn)>& local);

}  // namespace mpi
