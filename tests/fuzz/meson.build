fuzz_sources = files('files.cpp', 'keyrings.cpp', 'logs.cpp', 'main.cpp', 'releases.cpp', 'values.cpp')
if get_option('fuzz')
  executable(
    'fsig-fuzz',
    fuzz_sources,
    cpp_args: ['-fsanitize=fuzzer-no-link', vectors_argument],
    link_args: '-fsanitize=fuzzer',
    link_with: terminal,
    dependencies: fsig_internal_dep,
    build_rpath: openssl_runtime,
  )
else
  # Never built: it tells the linters how to read these files.
  static_library(
    'fuzz-targets',
    fuzz_sources,
    cpp_args: vectors_argument,
    dependencies: fsig_internal_dep,
    build_by_default: false,
  )
endif
