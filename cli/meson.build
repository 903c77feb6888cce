cli_sources = files(
  'arguments.cpp',
  'cardano.cpp',
  'commands.cpp',
  'inspect.cpp',
  'interrupts.cpp',
  'keygen.cpp',
  'main.cpp',
  'progress_bar.cpp',
  'raw.cpp',
  'report.cpp',
  'setup.cpp',
  'sign.cpp',
  'update.cpp',
  'values.cpp',
  'verify.cpp',
)
cli_dependencies = [cli11, fmt, json]

# Linked statically, so that the command can be copied anywhere on its own.
fsig_command = executable(
  'fsig',
  cli_sources,
  dependencies: [fsig_static_dep, cli_dependencies],
  build_rpath: openssl_runtime,
  install: true,
)
