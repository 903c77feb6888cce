#include <cuda_runtime.h>

#include <array>
#include <string>

// nvcc 12.0 crashes on the defaulted comparisons in fsig's other public headers.
#include "cli/searchers/gpu_stages.hpp"
#include "fsig/error.hpp"

namespace gpu {
namespace {

/// Three blocks' tables fit in an H100's processor, and leave each thread enough registers.
constexpr unsigned block_threads = 256;
constexpr unsigned most_blocks_each = 3;
constexpr unsigned table_bytes = Tables::words * sizeof(Word);

void check(cudaError_t result, fsig::Errc code = fsig::Errc::internal,
           const char* what = "the GPU failed: ") {
    if (result != cudaSuccess)
        throw fsig::Error(code, what + std::string(cudaGetErrorString(result)));
}

struct InLanes {
    template <class Work>
    FSIG_SHARED void operator()([[maybe_unused]] Word count,
                                [[maybe_unused]] const Work& work) const {
#ifdef __CUDA_ARCH__
        __syncwarp();
        if (threadIdx.x % lanes < count) work(threadIdx.x % lanes);
        __syncwarp();
#endif
    }
};

__global__ __launch_bounds__(block_threads, most_blocks_each) void search_kernel(
    const __grid_constant__ Constants k, const __grid_constant__ Batch batch, Results* results,
    Workspace* workspaces) {
    extern __shared__ Word tables[];
    for (Word i = threadIdx.x; i < Tables::words; i += block_threads)
        tables[i] = Tables::contents(k, i);
    __syncthreads();
    Workspace& own = workspaces[(blockIdx.x * block_threads + threadIdx.x) / lanes];
    Warp{k, tables, batch, *results, own}.run(InLanes());
}

/// The stream and the memory of one batch.
struct Slot {
    cudaStream_t stream = nullptr;
    cudaEvent_t done = nullptr;
    Results* results = nullptr;
    Workspace* workspaces = nullptr;
    Word* attempts = nullptr;  // on the host

    Slot() = default;
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;
    ~Slot() {
        cudaFree(results);  // This waits for a batch that nobody finished.
        cudaFree(workspaces);
        cudaFreeHost(attempts);
        if (done != nullptr) cudaEventDestroy(done);
        if (stream != nullptr) cudaStreamDestroy(stream);
    }
};

class Cuda final : public Device {
public:
    explicit Cuda(unsigned turn) {
        int count = 0;
        check(cudaGetDeviceCount(&count), fsig::Errc::unsupported,
              "there is no GPU that CUDA can use: ");
        number_ = static_cast<int>(turn % static_cast<unsigned>(count));
        check(cudaSetDevice(number_));
        check(cudaFuncSetAttribute(search_kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   table_bytes),
              fsig::Errc::unsupported, "this build cannot run on the GPU: ");

        // A warp runs until the batch is done, so more blocks than fit at once would gain nothing.
        int processors = 0;
        int blocks_each = 0;
        check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, number_));
        check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, search_kernel,
                                                            block_threads, table_bytes));
        blocks_ = static_cast<unsigned>(processors * blocks_each);
        for (Slot& slot : slots_) {
            check(cudaStreamCreate(&slot.stream));
            // The thread that waits sleeps, and leaves its core to the fold.
            check(cudaEventCreateWithFlags(&slot.done, cudaEventBlockingSync));
            check(cudaMalloc(&slot.results, sizeof(Results)));
            check(
                cudaMalloc(&slot.workspaces, blocks_ * block_threads / lanes * sizeof(Workspace)));
            check(cudaMallocHost(&slot.attempts, sizeof(Results::attempts)));
        }
    }

    void start(unsigned number, const Constants& k, const Batch& batch) override {
        const Slot& slot = slots_[number];
        check(cudaSetDevice(number_));  // Each thread chooses for itself.
        check(cudaMemsetAsync(&slot.results->places_taken, 0, sizeof(Word), slot.stream));
        search_kernel<<<blocks_, block_threads, table_bytes, slot.stream>>>(k, batch, slot.results,
                                                                            slot.workspaces);
        check(cudaGetLastError());
        check(cudaMemcpyAsync(slot.attempts, slot.results->attempts, batch.places() * sizeof(Word),
                              cudaMemcpyDeviceToHost, slot.stream));
        check(cudaEventRecord(slot.done, slot.stream));
    }

    const Word* finish(unsigned number) override {
        check(cudaEventSynchronize(slots_[number].done));
        return slots_[number].attempts;
    }

private:
    int number_;
    unsigned blocks_;
    std::array<Slot, slots> slots_;
};

}  // namespace

std::shared_ptr<Device> open_cuda_device(unsigned turn) {
    return std::make_shared<Cuda>(turn);
}

}  // namespace gpu
