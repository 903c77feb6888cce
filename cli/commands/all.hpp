#pragma once

#include "cli/shared/command.hpp"

/// One entry for each command. `NAME_command` is defined in cli/commands/NAME.cpp, and
/// cli/main.cpp arranges the commands into the program.
namespace cli {

extern const CommandEntry setup_command;
extern const CommandEntry audit_command;
extern const CommandEntry keygen_command;
extern const CommandEntry sign_command;
extern const CommandEntry verify_command;
extern const CommandEntry update_command;
extern const CommandEntry inspect_command;
extern const CommandEntry passphrase_command;
extern const CommandEntry ratchet_command;
extern const CommandEntry revoke_command;
extern const CommandEntry agent_command;
extern const CommandEntry keyring_publish_command;
extern const CommandEntry keyring_catch_up_command;
extern const CommandEntry keyring_show_command;
extern const CommandEntry keyring_unpack_command;
extern const CommandEntry git_setup_command;
extern const CommandEntry git_verify_command;
extern const CommandEntry log_append_command;
extern const CommandEntry log_send_command;
extern const CommandEntry log_rotate_command;
extern const CommandEntry log_verify_command;
extern const CommandEntry log_list_command;
extern const CommandEntry log_extract_command;
extern const CommandEntry raw_verify_command;
extern const CommandEntry raw_vector_command;
extern const CommandEntry import_command;
extern const CommandEntry export_command;

}  // namespace cli
