#include <cuda_runtime.h>

#include <string>
#include <vector>

// nvcc 12.0 crashes on the defaulted comparisons in fsig's other public headers.
#include "cli/searchers/gpu_stages.hpp"
#include "fsig/error.hpp"

namespace gpu {
namespace {

constexpr unsigned block_threads = 256;
/// The number of banks in shared memory. With a copy of the AES table in each bank, no two threads
/// of a warp conflict.
constexpr unsigned banks = 32;

void check(cudaError_t result, fsig::Errc code = fsig::Errc::internal,
           const char* what = "the GPU failed: ") {
    if (result != cudaSuccess)
        throw fsig::Error(code, what + std::string(cudaGetErrorString(result)));
}

__device__ Word thread_number() {
    return blockIdx.x * block_threads + threadIdx.x;
}

__global__ void begin_kernel(Batch batch, Word place, Limb first, Word count) {
    if (const Word i = thread_number(); i < count) begin_scan(batch, place + i, first + i);
}

template <Stage Which>
__global__ __launch_bounds__(block_threads) void stage_kernel(const __grid_constant__ Constants k,
                                                              const Word* table,
                                                              const __grid_constant__ Batch batch,
                                                              const Word* places, Word count) {
    // Not every stage reads the table.
    [[maybe_unused]] __shared__ Word copies[256 * banks];
    for (unsigned i = threadIdx.x; i < 256 * banks; i += block_threads)
        copies[i] = table[i / banks];
    __syncthreads();
    for (Word i = thread_number(); i < count; i += gridDim.x * block_threads)
        run_stage<Which>(k, {copies + threadIdx.x % banks, banks}, batch, places[i]);
}

__global__ void collect_kernel(Batch batch, Word* out, Word count) {
    if (const Word i = thread_number(); i < count) out[i] = batch.scans[i].attempt;
}

unsigned blocks_for(Word count) {
    return (count + block_threads - 1) / block_threads;
}

class Cuda final : public Device {
public:
    Cuda() {
        int processors = 0;
        check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0),
              fsig::Errc::unsupported, "there is no GPU that CUDA can use: ");
        cudaFuncAttributes attributes{};
        check(cudaFuncGetAttributes(&attributes, collect_kernel), fsig::Errc::unsupported,
              "this build cannot run on the GPU: ");
        // Enough to balance the load, and few enough that filling the tables costs little.
        most_blocks_ = 24 * static_cast<unsigned>(processors);
    }

    ~Cuda() override {
        for (void* block : blocks_) cudaFree(block);
    }

    void* allocate(std::size_t bytes) override {
        check(cudaMalloc(&blocks_.emplace_back(), bytes));
        return blocks_.back();
    }

    void copy(void* to, const void* from, std::size_t bytes) override {
        check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
    }

    void begin(const Batch& batch, Word place, Limb first, Word count) override {
        begin_kernel<<<blocks_for(count), block_threads>>>(batch, place, first, count);
        check(cudaGetLastError());
    }

    void run(Stage stage, const Constants& k, const Word* table, const Batch& batch,
             const Word* places, Word count) override {
        const auto kernel = stage == sieve    ? stage_kernel<sieve>
                            : stage == fermat ? stage_kernel<fermat>
                                              : stage_kernel<lucas>;
        kernel<<<std::min(blocks_for(count), most_blocks_), block_threads>>>(k, table, batch,
                                                                             places, count);
        check(cudaGetLastError());
    }

    void collect(const Batch& batch, Word* out, Word count) override {
        collect_kernel<<<blocks_for(count), block_threads>>>(batch, out, count);
        check(cudaGetLastError());
    }

private:
    unsigned most_blocks_;
    std::vector<void*> blocks_;
};

}  // namespace

std::shared_ptr<Device> open_cuda_device() {
    return std::make_shared<Cuda>();
}

}  // namespace gpu
