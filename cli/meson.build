subdir('searchers')
subdir('terminal')

shared_sources = files(
  'shared/describe.cpp',
  'shared/exit.cpp',
  'shared/files.cpp',
  'shared/key_flags.cpp',
  'shared/key_messages.cpp',
  'shared/log_feed.cpp',
  'shared/log_input.cpp',
  'shared/log_reports.cpp',
  'shared/new_key_flags.cpp',
  'shared/setup_flags.cpp',
  'shared/trust_flags.cpp',
)
command_sources = files(
  'commands/agent.cpp',
  'commands/audit.cpp',
  'commands/export.cpp',
  'commands/git_setup.cpp',
  'commands/git_verify.cpp',
  'commands/import.cpp',
  'commands/inspect.cpp',
  'commands/keygen.cpp',
  'commands/keyring_catch_up.cpp',
  'commands/keyring_publish.cpp',
  'commands/keyring_show.cpp',
  'commands/keyring_unpack.cpp',
  'commands/log_append.cpp',
  'commands/log_extract.cpp',
  'commands/log_list.cpp',
  'commands/log_rotate.cpp',
  'commands/log_send.cpp',
  'commands/log_verify.cpp',
  'commands/passphrase.cpp',
  'commands/ratchet.cpp',
  'commands/raw_vector.cpp',
  'commands/raw_verify.cpp',
  'commands/revoke.cpp',
  'commands/setup.cpp',
  'commands/sign.cpp',
  'commands/update.cpp',
  'commands/verify.cpp',
  'main.cpp',
)
git_sources = files(
  'git/main.cpp',
  'git/protocol.cpp',
  'git/sign.cpp',
  'git/verify.cpp',
)

cli_libraries = {}
foreach name, sources : {'shared': shared_sources, 'commands': command_sources, 'git': git_sources}
  cli_libraries += {
    name: static_library(
      'cli-' + name,
      sources,
      override_options: [light_optimization],
      include_directories: all_headers,
      dependencies: [cli11, fmt, json],
    ),
  }
endforeach
shared_dep = declare_dependency(link_with: cli_libraries['shared'], dependencies: [terminal_dep, gpu_dep])
commands_dep = declare_dependency(link_with: cli_libraries['commands'], dependencies: shared_dep)

runtime = []
# In a wholly static build, these would make the linker go back to shared libraries afterwards.
if own_runtime and not get_option('prefer_static')
  # Parts of the runtime that are never called would otherwise ask for a newer glibc.
  runtime = cpp.get_supported_link_arguments('-static-libstdc++', '-static-libgcc', '-Wl,--gc-sections')
endif

# Linked statically, so that the command can be copied anywhere on its own.
fsig_command = executable(
  'fsig',
  dependencies: [commands_dep, without_mpi, fsig_static_dep],
  # The linker keeps the first copy of each template, and a sanitized command's are not optimised.
  link_whole: own_runtime ? [] : libfsig.get_static_lib(),
  link_args: runtime,
  build_rpath: openssl_runtime,
  install: true,
)
git_command = executable(
  'fsig-git',
  link_with: cli_libraries['git'],
  dependencies: [shared_dep, without_mpi, fsig_static_dep],
  link_args: runtime,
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
