subdir('searchers')

cli_sources = files(
  'arguments.cpp',
  'audit.cpp',
  'cardano.cpp',
  'commands.cpp',
  'describe.cpp',
  'inspect.cpp',
  'keygen.cpp',
  'keys.cpp',
  'log_append.cpp',
  'log_verify.cpp',
  'main.cpp',
  'modulus.cpp',
  'passphrase.cpp',
  'prompt.cpp',
  'raw.cpp',
  'revoke.cpp',
  'search.cpp',
  'setup.cpp',
  'sign.cpp',
  'trust.cpp',
  'update.cpp',
  'verify.cpp',
)
# What the benchmark shares with the command.
terminal = static_library(
  'terminal',
  files('interrupts.cpp', 'key_arguments.cpp', 'progress_bar.cpp', 'report.cpp', 'values.cpp'),
  include_directories: public_headers,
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
