#pragma once

#include "bindings/python/core/arguments.hpp"
#include "bindings/python/core/classes.hpp"

/// Each of these adds one part of the API to the module `fsig._core`.
namespace fsig::python {

void bind_arguments(nb::module_& module);
void bind_parameters(nb::module_& module);
void bind_public_files(nb::module_& module);
void bind_signers(nb::module_& module);
void bind_keygen(nb::module_& module);  ///< needs the class `Signer`
void bind_verifiers(nb::module_& module);
void bind_log_writer(nb::module_& module);
void bind_log_verifier(nb::module_& module);
void bind_log_parts(nb::module_& module);
void bind_raw(nb::module_& module);
void bind_sequencer(nb::module_& module);

/// Throws the exception for a log's status.
[[noreturn]] void raise_for_log(const LogReport& report);

}  // namespace fsig::python
