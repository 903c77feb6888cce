catch2 = dependency('catch2', include_type: 'system', required: get_option('tests'))
# Debian's comes first, since its Python has the modules that scripts/bootstrap installs.
pytest = find_program('pytest-3', 'pytest', required: get_option('tests'))

# Each area is a file FOLDER/AREA_test.cpp, whose cases have the tag [AREA].
areas_by_folder = {
  'src': ['arithmetic', 'encoding', 'hashes', 'messages', 'parallel', 'secret_memory'],
  'sequencer': ['audit', 'checkpoint', 'defects', 'primes', 'proof', 'saved_sequencer', 'sequencer', 'setup'],
  'schemes': [
    'compositions',
    'conformance',
    'erasure',
    'hw',
    'interop',
    'leaves',
    'post_quantum',
    'progress',
    'registry',
    'secrecy',
    'update_cost',
  ],
  'formats': ['files'],
  'trust': ['parameter_checks', 'theft'],
  'keys': ['agent', 'clock', 'crash', 'keeper', 'key_holders', 'key_protection', 'moves', 'old_copies', 'signer', 'stuck_keys', 'tpm'],
  'log': ['log', 'log_excerpt', 'log_race', 'log_shared', 'log_theft'],
  'bindings': ['capi', 'capi_logs', 'capi_servers'],
  'cli': ['gpu'],
  'bench': ['metrics'] + (get_option('bench').disabled() ? [] : ['bliss', 'measuring', 'projection', 'rivals']),
}
sanitized = get_option('b_sanitize') != 'none'
# ThreadSanitizer runs only the areas in which threads share work.
under_tsan = get_option('b_sanitize') == 'thread'
threaded_areas = [
  'agent',
  'arithmetic',
  'checkpoint',
  'compositions',
  'hw',
  'log',
  'log_shared',
  'moves',
  'parallel',
  'progress',
  'proof',
  'secret_memory',
  'setup',
  'signer',
]
test_sources = files(
  'support/conformance.cpp',
  'support/disk.cpp',
  'support/hooks.cpp',
  'support/support.cpp',
)
areas = []
foreach folder, names : areas_by_folder
  foreach area : names
    if not under_tsan or area in threaded_areas
      areas += area
      test_sources += files(folder / area + '_test.cpp')
    endif
  endforeach
endforeach

# Most tests make state folders of their own. This keeps the rest out of the user's, and all
# of them away from a real TPM.
add_test_setup('default', env: {'XDG_STATE_HOME': meson.current_build_dir() / 'state', 'FSIG_TPM': 'none'}, is_default: true)

vectors_argument = '-DFSIG_VECTORS="@0@"'.format(meson.current_source_dir() / 'vectors')
subdir('fuzz')

# Other implementations' keys and signatures, under their own licences. They may be absent.
interop_vectors = meson.project_source_root() / '..' / 'shared' / 'vectors'

# Where the system's OpenSSL lacks ML-DSA, some tests run on it too, whatever the others use.
system_openssl = openssl.version().version_compare('<3.5') ? openssl.get_variable('libdir') : ''

# The calls that support/hooks.cpp stands in for.
hooked = [
  'crypto_generichash_final',
  'crypto_generichash_update',
  'crypto_sign_seed_keypair',
  'fstat64',
  'fsync',
  'lstat64',
  'nanosleep',
  'pwrite64',
  'randombytes_buf',
  'rename',
  'renameat2',
  'unlink',
]

optimised_support = static_library(
  'optimised-support',
  files('support/emulated_ifma.cpp', 'support/memory_image.cpp'),
  # No test runs these under a sanitizer.
  cpp_args: cpp.get_supported_arguments('-Wno-psabi', '-fno-sanitize=all'),
  dependencies: fsig_internal_dep,
  override_options: ['optimization=1'],
  build_by_default: false,
)

if catch2.found() and ntl.found()
  runner = static_library(
    'runner',
    'support/main.cpp',
    include_directories: all_headers,
    dependencies: catch2,
    override_options: ['optimization=0'],
    build_by_default: false,
  )
  cases = static_library(
    'cases',
    test_sources,
    cpp_args: [
      vectors_argument,
      sanitized ? '-DFSIG_SANITIZED' : [],
      has_tpm and find_program('swtpm', required: false).found() ? '-DFSIG_SWTPM' : [],
      '-DFSIG_INTEROP_VECTORS="@0@"'.format(interop_vectors),
    ],
    dependencies: [fsig_internal_dep, gpu_dep, paper_dep, bench_parts_dep, catch2, json],
    # The library is tested as it ships; the tests themselves need only build quickly.
    override_options: ['optimization=0', 'unity_size=16'],
    build_by_default: false,
  )
  unit_tests = executable(
    'fsig-tests',
    'support/probe.cpp',
    link_with: optimised_support,
    # The linker keeps the first copy of each template, which must be the library's optimised one.
    link_whole: [libfsig.get_static_lib(), cases, runner],
    link_args: '-Wl,--wrap=' + ',--wrap='.join(hooked),
    dependencies: fsig_internal_dep,
    build_rpath: openssl_runtime,
    build_by_default: false,
  )
  foreach area : areas + (under_tsan ? [] : ['cuda', 'ml_dsa'])
    # ThreadSanitizer allows no new threads after a fork.
    test(area, unit_tests, args: '[@0@]'.format(area) + (under_tsan ? '~[fork]' : ''), timeout: 400)
  endforeach
  if not sanitized
    test(
      'emulated_ifma',
      unit_tests,
      args: '[arithmetic],[primes]',
      env: {'FSIG_EMULATE_IFMA': 'yes'},
      timeout: 400,
    )
  endif
  if system_openssl != '' and not sanitized
    test(
      'system_openssl',
      unit_tests,
      args: '[leaves],[post_quantum]',
      env: {'LD_LIBRARY_PATH': system_openssl},
      timeout: 400,
    )
  endif
else
  warning('Without Catch2 and NTL, the library\'s tests are left out')
endif

valgrind = find_program('valgrind', required: false)
if valgrind.found() and cpp.has_header('valgrind/memcheck.h') and not sanitized
  constant_time = executable(
    'fsig-constant-time',
    'schemes/constant_time.cpp',
    link_args: '-Wl,--wrap=fsig_declassify,--wrap=randombytes_buf',
    link_with: optimised_support,
    dependencies: fsig_internal_dep,
    override_options: ['optimization=0'],
    build_by_default: false,
  )
  test(
    'constant_time',
    valgrind,
    args: [
      '--quiet',
      '--error-limit=no',
      '--suppressions=' + meson.current_source_dir() / 'schemes' / 'constant_time.supp',
      constant_time,
      files('vectors/toy.params'),
    ],
    timeout: 400,
    priority: 1,
  )
elif not sanitized
  warning('Without Valgrind, the constant-time test is left out')
endif

if pytest.found() and not under_tsan
  # The command again, on the shared library, to show that the public API is exported.
  shared_command = executable(
    'fsig-shared',
    dependencies: [commands_dep, without_mpi, fsig_dep],
    build_rpath: openssl_runtime,
    build_by_default: false,
  )
  mpi_turns = []
  if mpi.found()
    mpi_turns = executable(
      'fsig-mpi-turns',
      'cli/mpi_turns.cpp',
      include_directories: all_headers,
      dependencies: [with_mpi, fsig_dep],
      override_options: ['optimization=0'],
      build_by_default: false,
    )
  endif
  environment = {
    'FSIG': fsig_command.full_path(),
    'FSIG_SHARED': shared_command.full_path(),
    'FSIG_EXAMPLES': meson.project_build_root() / 'examples',
    'FSIG_INTEROP_VECTORS': interop_vectors,
    'FSIG_WITHOUT_TPM': has_tpm ? '' : 'yes',
    'FSIG_OLD_OPENSSL': system_openssl,
    'FSIG_SANITIZED': sanitized ? 'yes' : '',
    'PYTHONDONTWRITEBYTECODE': '1',
  }
  pytest_arguments = ['-q', '-rs', '-p', 'no:cacheprovider']
  here = meson.current_source_dir()
  parts = 4
  foreach part : range(parts)
    test(
      'command-@0@'.format(part),
      pytest,
      args: [pytest_arguments, here / 'cli', here / 'examples', here / 'scripts'],
      env: environment + {'FSIG_TEST_PART': '@0@/@1@'.format(part, parts)},
      depends: [fsig_command, git_command, mpi_command, mpi_turns, shared_command, examples],
      timeout: 400,
      priority: 2,
    )
  endforeach
  if not sanitized
    test(
      'python',
      pytest,
      args: [pytest_arguments, here / 'bindings'],
      env: environment + {
        'PYTHONPATH': meson.project_build_root() / 'bindings' / 'python',
        'FSIG_LIBRARY': libfsig.get_shared_lib().full_path(),
        # Python loads OpenSSL before the package does.
        'LD_LIBRARY_PATH': openssl_runtime,
      },
      depends: [fsig_command, fsig_calls, python_package, libfsig.get_shared_lib()],
      timeout: 400,
    )
    test(
      'bench',
      pytest,
      args: [pytest_arguments, here / 'bench'],
      env: environment + {'FSIG_BENCH': fsig_bench.full_path()},
      depends: [fsig_command, fsig_bench, examples],
      timeout: 400,
      priority: 1,
    )
  endif
elif not under_tsan
  warning('Without pytest, the command\'s tests are left out')
endif

groups = ['ntl', 'schemes', 'lanes', 'audits', 'agent', 'logs', 'ntl-setup']
test('baselines', baselines, args: [groups, '--smoke', '--rounds', '1'], timeout: 300)
