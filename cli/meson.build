subdir('searchers')
subdir('terminal')

cli_sources = files(
  'commands/audit.cpp',
  'commands/export.cpp',
  'commands/import.cpp',
  'commands/inspect.cpp',
  'commands/keygen.cpp',
  'commands/log_append.cpp',
  'commands/log_rotate.cpp',
  'commands/log_verify.cpp',
  'commands/passphrase.cpp',
  'commands/raw_vector.cpp',
  'commands/raw_verify.cpp',
  'commands/revoke.cpp',
  'commands/setup.cpp',
  'commands/sign.cpp',
  'commands/update.cpp',
  'commands/verify.cpp',
  'main.cpp',
  'program.cpp',
  'shared/command.cpp',
  'shared/describe.cpp',
  'shared/exit.cpp',
  'shared/files.cpp',
  'shared/key_flags.cpp',
  'shared/key_messages.cpp',
  'shared/key_moves.cpp',
  'shared/raw_flags.cpp',
  'shared/setup_flags.cpp',
  'shared/trust_flags.cpp',
)

commands_dep = declare_dependency(
  link_with: static_library(
    'commands',
    cli_sources,
    cpp_pch: '../packaging/pch/programs.hpp',
    # All that takes time is in the library.
    override_options: ['optimization=1', 'unity=on'],
    include_directories: all_headers,
    dependencies: [cli11, fmt, json],
  ),
  dependencies: [terminal_dep, gpu_dep],
)

# Linked statically, so that the command can be copied anywhere on its own.
fsig_command = executable(
  'fsig',
  dependencies: [commands_dep, without_mpi, fsig_static_dep],
  build_rpath: openssl_runtime,
  install: true,
)
mpi_command = []
if mpi.found()
  mpi_command = executable(
    'fsig-mpi',
    dependencies: [commands_dep, with_mpi, fsig_static_dep],
    install: true,
  )
endif
