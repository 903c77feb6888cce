#include "bindings/python/core/parts.hpp"

namespace fsig::python {
namespace {

void bind_runtime(nb::module_& module) {
    module.attr("version") = version();
    module.def(
        "set_threads", [](const Integer& count) { set_threads(small_count_of(count, "count")); },
        "count"_a, "Sets the most threads that one call will use. 0 means one for each core.");
    module.def("threads", &threads, "Returns the most threads that one call will use.");
    module.def(
        "available_backends", &available_backends,
        "Returns the implementations of the arithmetic that this CPU can run, slowest first.");
    module.def("backend", &backend,
               "Returns the implementation of the arithmetic that new objects will use.");
    module.def(
        "set_backend", [](const std::string& name) { set_backend(name); }, "name"_a,
        "Chooses one of `available_backends()` for objects that are made from now on.");
    module.def(
        "forbid_core_dumps", &forbid_core_dumps,
        R"(Stops this process from dumping core, and its user's other processes from reading its memory.

Returns whether the system accepted the request.)");
    module.def("secret_memory_locked", &secret_memory_locked,
               "Returns False once the system has refused to keep a secret out of swap.");
}

}  // namespace
}  // namespace fsig::python

NB_MODULE(_core, module) {
    using namespace fsig::python;
    module.doc() = "The compiled part of fsig. Use its names from fsig, fsig.raw and fsig.hazmat.";
    // An object that is still alive at exit is no fault of the program's.
    nb::set_leak_warnings(false);
    translate_errors();
    nb::module_::import_("os").attr("register_at_fork")(
        "after_in_child"_a = nb::cpp_function(&Guarded::close_all_after_fork));
    for (const auto bind : {bind_runtime, bind_arguments, bind_parameters, bind_public_files,
                            bind_signers, bind_keygen, bind_verifiers, bind_log_writer,
                            bind_log_verifier, bind_log_parts, bind_raw, bind_sequencer})
        bind(module);
}
