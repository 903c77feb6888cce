subdir('searchers')

cli_sources = files(
  'commands/audit.cpp',
  'commands/import.cpp',
  'commands/inspect.cpp',
  'commands/keygen.cpp',
  'commands/log_append.cpp',
  'commands/log_verify.cpp',
  'commands/passphrase.cpp',
  'commands/raw_vector.cpp',
  'commands/revoke.cpp',
  'commands/setup.cpp',
  'commands/sign.cpp',
  'commands/update.cpp',
  'commands/verify.cpp',
  'main.cpp',
  'modulus.cpp',
  'program.cpp',
  'shared/describe.cpp',
  'shared/key_flags.cpp',
  'shared/outputs.cpp',
  'shared/setup_flags.cpp',
  'shared/trust_flags.cpp',
  'terminal/prompt.cpp',
)
# What the benchmark shares with the command.
terminal = static_library(
  'terminal',
  files(
    'terminal/interrupts.cpp',
    'terminal/key_arguments.cpp',
    'terminal/progress_bar.cpp',
    'terminal/report.cpp',
    'terminal/values.cpp',
  ),
  include_directories: all_headers,
  dependencies: [fmt, dependency('libutf8proc', include_type: 'system')],
)
cli_dependencies = [declare_dependency(link_with: terminal), cli11, fmt, json]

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
  dependencies: [cli_dependencies, gpu_dep],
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
