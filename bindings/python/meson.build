python = import('python').find_installation(pure: false)
assert(python.language_version().version_compare('>=3.11'), 'The Python package needs Python 3.11')

nanobind = get_option('nanobind')
if nanobind == ''
  locate = 'import nanobind; print(nanobind.__path__[0])'
  nanobind = run_command(python, '-c', locate, check: true).stdout().strip()
endif
nanobind_arguments = ['-DNDEBUG', '-fno-strict-aliasing', '-ffunction-sections', '-fdata-sections']
foreach folder : ['include', 'ext/robin_map/include', 'src']
  nanobind_arguments += '-isystem' + nanobind / folder
endforeach

python_core_sources = files(
  'core/arguments.cpp',
  'core/calls.cpp',
  'core/conversions.cpp',
  'core/errors.cpp',
  'core/exclusive.cpp',
  'core/keygen.cpp',
  'core/log_parts.cpp',
  'core/log_verifier.cpp',
  'core/log_writer.cpp',
  'core/module.cpp',
  'core/parameters.cpp',
  'core/public_files.cpp',
  'core/raw.cpp',
  'core/sequencer.cpp',
  'core/signers.cpp',
  'core/thread_exit.cpp',
  'core/verifiers.cpp',
)
python_core = []
foreach name, sources : {'core': python_core_sources, 'nanobind': files('nanobind.cpp')}
  python_core += static_library(
    'python-' + name,
    sources,
    cpp_args: nanobind_arguments,
    include_directories: all_headers,
    dependencies: [fmt, python.dependency(include_type: 'system')],
    gnu_symbol_visibility: 'hidden',
    override_options: standard + [light_optimization],
    pic: true,
  )
endforeach
python_core_dep = declare_dependency(link_whole: python_core, dependencies: fsig_static_dep)

subdir('fsig')
