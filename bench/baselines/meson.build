botan = dependency('botan-2', include_type: 'system', required: false)
targets = executable(
  'fsig-targets',
  files('kes.cpp', 'leaves.cpp', 'main.cpp', 'post_quantum.cpp', 'setups.cpp', 'contest.cpp'),
  botan.found() ? files('xmss.cpp') : [],
  cpp_args: botan.found() ? ['-DFSIG_WITH_BOTAN'] : [],
  dependencies: [timing_dep, botan, openssl, sodium, dependency('dl')],
  build_rpath: openssl_runtime,
)
