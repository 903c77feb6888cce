catch2 = dependency('catch2', include_type: 'system', required: get_option('tests'))
pytest = find_program('pytest', 'pytest-3', required: get_option('tests'))

areas = ['arithmetic', 'files', 'ground', 'hw', 'primes', 'sequencer', 'setup', 'signer']
test_sources = files('support/main.cpp', 'support/support.cpp')
foreach area : areas
  test_sources += files(area + '_test.cpp')
endforeach

if catch2.found() and ntl.found()
  unit_tests = executable(
    'fsig-tests',
    test_sources,
    cpp_args: '-DFSIG_VECTORS="@0@"'.format(meson.current_source_dir() / 'vectors'),
    link_args: '-Wl,--wrap=fsync',
    dependencies: [fsig_internal_dep, paper_dep, catch2, json],
    # The library is tested as it ships; the tests themselves need only build quickly.
    override_options: ['optimization=0'],
    build_by_default: false,
  )
  foreach area : areas
    test(area, unit_tests, args: '[@0@]'.format(area), timeout: 600)
  endforeach
else
  warning('Without Catch2 and NTL, the library\'s tests are left out')
endif

if pytest.found()
  # The command again, on the shared library, to show that the public API is exported.
  shared_command = executable(
    'fsig-shared',
    objects: fsig_command.extract_all_objects(recursive: false),
    dependencies: [fsig_dep, cli_dependencies],
    build_by_default: false,
  )
  test(
    'command',
    pytest,
    args: ['-q', '-rs', '-p', 'no:cacheprovider', meson.current_source_dir() / 'cli'],
    env: {
      'FSIG': fsig_command.full_path(),
      'FSIG_SHARED': shared_command.full_path(),
      'FSIG_EXAMPLE': sign_and_verify.full_path(),
      'FSIG_SANITIZED': get_option('b_sanitize') == 'none' ? '' : 'yes',
      'PYTHONDONTWRITEBYTECODE': '1',
    },
    depends: [fsig_command, shared_command, sign_and_verify],
    timeout: 600,
    priority: 1,
  )
else
  warning('Without pytest, the command\'s tests are left out')
endif

test('benchmark', versus_ntl, args: ['--smoke', '--setup', '--rounds', '1'], timeout: 300)
