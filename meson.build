project(
  'fsig',
  'cpp',
  version: '2.0.0',
  meson_version: '>=1.0.0',
  default_options: [
    'cpp_std=c++20',
    'buildtype=release',
    'b_ndebug=if-release',
    'warning_level=2',
    'unity=on',
    'unity_size=32',
  ],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  cpp.get_supported_arguments(
    '-Wconversion',
    '-Wsign-conversion',
    '-Wshadow',
    '-Wnon-virtual-dtor',
    '-Woverloaded-virtual',
    '-Wimplicit-fallthrough',
  ),
  language: 'cpp',
)
# Lazy binding would save the vector registers, and any secret in them, on the stack.
add_project_link_arguments(cpp.get_supported_link_arguments('-Wl,-z,now'), language: 'cpp')

fmt = dependency('fmt', include_type: 'system')
# Loading the shared C++ runtime would take a fifth of the time of `fsig verify`, so the commands
# carry their own. The shared fmt would load it all the same, so fmt is compiled in. Builds under a
# sanitizer do neither, and compile faster.
own_runtime = get_option('b_sanitize') == 'none'
if own_runtime
  fmt = declare_dependency(
    compile_args: '-DFMT_HEADER_ONLY',
    dependencies: fmt.partial_dependency(compile_args: true, includes: true),
  )
endif
gmp = [dependency('gmp', version: '>=6.2'), dependency('gmpxx')]
openssl = dependency('libcrypto', version: '>=3.0')
own_openssl = []
if get_option('openssl_archive') != ''
  own_openssl = static_library('own-openssl', 'packaging/own_openssl.cpp', dependencies: openssl)
  openssl = declare_dependency(
    dependencies: [
      openssl.partial_dependency(compile_args: true, includes: true),
      cpp.find_library('crypto', dirs: get_option('openssl_archive'), static: true),
    ],
  )
endif
sodium = dependency('libsodium', version: '>=1.0.18')
json = dependency('nlohmann_json', include_type: 'system')
# Only its headers are used.
toml = dependency('tomlplusplus', include_type: 'system').partial_dependency(includes: true, compile_args: true)
utf8proc = dependency('libutf8proc', include_type: 'system')
library_dependencies = [fmt, gmp, json, openssl, sodium, toml, utf8proc, dependency('zlib'), dependency('threads')]

# Meson drops this from whatever it installs.
openssl_runtime = get_option('openssl_runtime')

public_headers = include_directories('include')
all_headers = [public_headers, include_directories('.')]

library_sources = []
library_arguments = ['-DFSIG_VERSION="@0@"'.format(meson.project_version())]
if get_option('fuzz')
  library_arguments += [
    '-fsanitize=fuzzer-no-link',
    '-fsanitize-coverage-ignorelist=' + meson.current_source_dir() / 'tests' / 'fuzz' / 'unguided.txt',
  ]
endif
separate_objects = []
# A parent project's choices would otherwise hold here too.
standard = ['cpp_std=c++20', 'unity=on']
# For code that takes next to no time to run, and so is built for a quick build.
light_optimization = 'optimization=' + (get_option('optimization') == '0' or not own_runtime ? '0' : '1')
subdir('src')
subdir('sequencer')
subdir('schemes')
subdir('formats')
subdir('trust')
subdir('keys')
subdir('log')
subdir('bindings/c')

# Meson 1.0 looks for one object too many if the files fill their last unit of a unity build.
foreach unity_size : range(32, 48)
  if library_sources.length() % unity_size != 0
    break
  endif
endforeach

libfsig = both_libraries(
  'fsig',
  library_sources,
  cpp_args: library_arguments,
  include_directories: all_headers,
  dependencies: library_dependencies,
  link_whole: [separate_objects, own_openssl],
  link_args: [
    # The worker threads outlive any dlclose.
    '-Wl,-z,nodelete',
    '-Wl,--version-script=' + meson.current_source_dir() / 'packaging' / 'exports.map',
  ],
  link_depends: 'packaging/exports.map',
  override_options: standard + ['unity_size=@0@'.format(unity_size)],
  gnu_symbol_visibility: 'inlineshidden',
  version: meson.project_version(),
  build_rpath: openssl_runtime,
  install: true,
)
install_subdir('include/fsig', install_dir: get_option('includedir'))

fsig_dep = declare_dependency(
  include_directories: public_headers,
  link_with: libfsig.get_shared_lib(),
)
fsig_static_dep = declare_dependency(
  include_directories: public_headers,
  link_with: libfsig.get_static_lib(),
  link_whole: own_openssl,
)
fsig_internal_dep = declare_dependency(
  include_directories: all_headers,
  link_with: libfsig.get_static_lib(),
  dependencies: library_dependencies,
)

meson.override_dependency('fsig', get_option('default_library') == 'static' ? fsig_static_dep : fsig_dep)

python_package = disabler()
if get_option('python')
  subdir('bindings/python')
endif

programs = get_option('programs').disable_auto_if(meson.is_subproject()).allowed()
if programs
  cli11 = dependency('CLI11', include_type: 'system')
  subdir('cli')
  subdir('examples')
  subdir('reference')
  subdir('bench')
endif
subdir('packaging')
if programs and get_option('tests').allowed()
  subdir('tests')
endif
