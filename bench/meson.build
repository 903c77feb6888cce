baselines = disabler()
fsig_bench = disabler()
fsig_calls = disabler()
# What the tests need of the benchmark.
bench_parts_dep = []
if not get_option('bench').disabled()
  timing_dep = declare_dependency(
    link_with: static_library(
      'timing',
      files('timing/race.cpp', 'timing/timing.cpp'),
      include_directories: all_headers,
      dependencies: fmt,
    ),
    include_directories: all_headers,
    dependencies: [fsig_static_dep, fmt, cli11],
  )
  subdir('rivals')
  subdir('compare')
  bench_parts_dep = declare_dependency(sources: measuring_sources, dependencies: [timing_dep, rivals_dep])
endif

# Under a sanitizer, only the tests of its parts run.
if not get_option('bench').disabled() and get_option('b_sanitize') == 'none'
  subdir('baselines')
  fsig_calls = executable(
    'fsig-calls',
    'python/calls.cpp',
    dependencies: fsig_static_dep,
    build_rpath: openssl_runtime,
    build_by_default: false,
  )
  fsig_bench = executable(
    'fsig-bench',
    compare_sources,
    dependencies: [terminal_dep, timing_dep, rivals_dep, dependency('dl')],
    # For the libraries of --load.
    link_whole: libfsig.get_static_lib(),
    export_dynamic: true,
    # What is timed is in the library.
    override_options: [light_optimization],
    build_rpath: openssl_runtime,
    install: true,
  )
endif
