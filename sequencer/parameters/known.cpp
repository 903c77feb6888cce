#include "sequencer/parameters/known.hpp"

#include "fsig/error.hpp"
#include "sequencer/parameters/parameters.hpp"
#include "src/access.hpp"
#include "src/state/record.hpp"

namespace fsig::detail {

void note_as_right(const Parameters& parameters, bool lasting) {
    inside(parameters).history->is_right = true;
    if (!lasting) return;
    StateRecord record(StateRecord::Kind::known_parameters, parameters.fingerprint());
    try {
        StateRecord::Change(record, {}).raise_to(1);
    } catch (const Error& error) {
        // Another process is writing the same note.
        if (error.code() != Errc::key_in_use) throw;
    }
}

bool is_known_to_be_right(const Parameters& parameters) {
    return inside(parameters).history->is_right ||
           StateRecord(StateRecord::Kind::known_parameters, parameters.fingerprint()).read() != 0;
}

}  // namespace fsig::detail
