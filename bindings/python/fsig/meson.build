# The package is put together in this folder of the build, so that the tests can import it there.
python_package = []
foreach name : ['__init__.py', '_handler.py', 'exceptions.py', 'hazmat.py', 'py.typed', 'raw.py']
  python_package += import('fs').copyfile(name)
  python.install_sources(name, subdir: 'fsig')
endforeach

core = python.extension_module(
  '_core',
  dependencies: python_core_dep,
  link_args: [
    # The worker threads outlive any dlclose.
    '-Wl,-z,nodelete',
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    '-Wl,--gc-sections',
    # See core/thread_exit.cpp.
    '-Wl,--wrap=__gxx_personality_v0',
  ],
  link_depends: 'exports.map',
  build_rpath: openssl_runtime,
  subdir: 'fsig',
  install: true,
)
python_package += core

# The type stubs are made from the module's own signatures and docstrings, so they can't differ.
python_package += custom_target(
  output: '_core.pyi',
  command: [
    [python, '-B', '-P', nanobind / 'stubgen.py', '--quiet', '--module=fsig._core'],
    ['--include-private', '--import', meson.current_build_dir() / '..', '--output-file=@OUTPUT@'],
  ],
  depends: python_package,
  install: true,
  install_dir: python.get_install_dir() / 'fsig',
  install_tag: 'python-runtime',
)
