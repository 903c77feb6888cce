cli_sources = files(
  'arguments.cpp',
  'cardano.cpp',
  'commands.cpp',
  'inspect.cpp',
  'keygen.cpp',
  'keys.cpp',
  'main.cpp',
  'passphrase.cpp',
  'prompt.cpp',
  'raw.cpp',
  'revoke.cpp',
  'setup.cpp',
  'sign.cpp',
  'trust.cpp',
  'update.cpp',
  'verify.cpp',
)
# What the benchmark shares with the command.
terminal = static_library(
  'terminal',
  files('interrupts.cpp', 'progress_bar.cpp', 'report.cpp', 'values.cpp'),
  include_directories: public_headers,
  dependencies: fmt,
)
cli_dependencies = [declare_dependency(link_with: terminal), cli11, fmt, json]

# Linked statically, so that the command can be copied anywhere on its own.
fsig_command = executable(
  'fsig',
  cli_sources,
  dependencies: [cli_dependencies, fsig_static_dep],
  build_rpath: openssl_runtime,
  install: true,
)
