#pragma once

#include <pthread.h>

#include <csignal>

namespace fsig::detail {

/// Holds back, on this thread and for one scope, the signals that would end the process from
/// outside. Threads started in that scope never take them.
class DeferSignals {
public:
    DeferSignals() {
        sigset_t deferred;
        sigfillset(&deferred);
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGPROF}) {
            sigdelset(&deferred, fault);
        }
        pthread_sigmask(SIG_BLOCK, &deferred, &before_);
    }
    DeferSignals(const DeferSignals&) = delete;
    DeferSignals& operator=(const DeferSignals&) = delete;
    ~DeferSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

}  // namespace fsig::detail
