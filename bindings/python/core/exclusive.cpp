#include "bindings/python/core/exclusive.hpp"

#include <unordered_set>

namespace fsig::python {
namespace {

/// Only a thread that has the GIL uses this. It is never destroyed, since objects may outlive it.
std::unordered_set<Guarded*>& living_objects() {
    static auto* const all = new std::unordered_set<Guarded*>;
    return *all;
}

}  // namespace

Guarded::Guarded() {
    living_objects().insert(this);
}

Guarded::~Guarded() {
    living_objects().erase(this);
}

void Guarded::close_all_after_fork() {
    // Dropping one object may free Python objects, and so others of these.
    for (Guarded* object : std::vector(living_objects().begin(), living_objects().end())) {
        if (!living_objects().contains(object)) continue;
        const bool is_busy = object->holder_.exchange({}) != std::thread::id();
        std::construct_at(&object->mutex_);  // The thread that held it is not in this process.
        object->is_inherited_ = true;
        object->after_fork(is_busy);
    }
}

Guarded::Turn::Turn(Guarded& object, const Progress& progress) : object_(object) {
    if (object.is_inherited_)
        throw NamedError("Forked", Errc::key_in_use,
                         "the object belongs to the process that this one forked from");
    if (object.holder_ == std::this_thread::get_id())
        throw NamedError("KeyInUse", Errc::key_in_use,
                         "a callback or a signal handler cannot use an object that is in a call");
    while (!object.mutex_.try_lock_for(std::chrono::milliseconds(50)))
        progress({"waiting for another thread"});
    object.holder_ = std::this_thread::get_id();
}

Guarded::Turn::~Turn() {
    object_.holder_ = std::thread::id();
    object_.mutex_.unlock();
}

void fail_as_closed() {
    throw Error(Errc::invalid_argument, "the key, log or client has been closed");
}

}  // namespace fsig::python
