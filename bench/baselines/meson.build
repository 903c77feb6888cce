botan = dependency('botan-2', include_type: 'system', required: false)
baselines = executable(
  'fsig-baselines',
  files(
    'agent.cpp',
    'contest.cpp',
    'crypto_mb.cpp',
    'logs.cpp',
    'main.cpp',
    'ntl.cpp',
    'schemes.cpp',
    'setups.cpp',
  ),
  botan.found() ? files('xmss.cpp') : [],
  cpp_args: botan.found() ? ['-DFSIG_WITH_BOTAN'] : [],
  dependencies: [timing_dep, paper_dep, botan, openssl, sodium, dependency('dl')],
  # What is timed is in the libraries.
  override_options: [light_optimization],
  build_rpath: openssl_runtime,
  build_by_default: false,
)
