#include "cli/searchers/gpu_search.hpp"
#include "fsig/error.hpp"

std::shared_ptr<gpu::Device> gpu::open_cuda_device(unsigned /*turn*/) {
    throw fsig::Error(
        fsig::Errc::unsupported,
        "there is no GPU to use: this fsig was built without CUDA, which needs a working nvcc");
}
