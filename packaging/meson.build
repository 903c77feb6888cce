# No public header uses another library, so fsig.pc requires no other package. Its private flags are
# for a program that links the static library.
import('pkgconfig').generate(
  name: 'fsig',
  description: 'Forward-secure signatures',
  libraries: ['-L${libdir}', '-lfsig'],
  libraries_private: (own_runtime ? [] : ['-lfmt']) + '-lgmpxx -lgmp -lcrypto -lsodium -lutf8proc -lz -pthread -lstdc++ -lm'.split(),
)

cmake_folder = get_option('libdir') / 'cmake' / 'fsig'
configure_file(
  input: 'fsigConfig.cmake.in',
  output: 'fsigConfig.cmake',
  configuration: {
    'libdir': get_option('prefix') / get_option('libdir'),
    'includedir': get_option('prefix') / get_option('includedir'),
    'version': meson.project_version(),
    'major': meson.project_version().split('.')[0],
  },
  format: 'cmake@',
  install_dir: cmake_folder,
)
configure_file(
  input: 'fsigConfigVersion.cmake.in',
  output: 'fsigConfigVersion.cmake',
  configuration: {'version': meson.project_version()},
  format: 'cmake@',
  install_dir: cmake_folder,
)

if not programs
  subdir_done()
endif

if get_option('python')
  alias_target('wheel-contents', python_package, fsig_command, git_command)
endif

subdir('systemd')

data = get_option('datadir')
install_data('../README.md', '../CHANGELOG.md', 'logrotate.conf', install_dir: data / 'doc' / 'fsig')
install_subdir('../docs', install_dir: data / 'doc' / 'fsig')

# Manual pages and completions are made from the declarations of each program's flags.
if meson.can_run_host_binaries()
  documented = {'fsig': fsig_command, 'fsig-git': git_command}
  if not is_disabler(fsig_bench)
    documented += {'fsig-bench': fsig_bench}
  endif
  foreach name, program : documented
    custom_target(
      name + '-manual',
      output: [name + '.1', name + '.bash', '_' + name, name + '.fish'],
      command: [find_program('manual.py'), program, '@OUTPUT@'],
      install: true,
      install_dir: [
        get_option('mandir') / 'man1',
        data / 'bash-completion' / 'completions',
        data / 'zsh' / 'site-functions',
        data / 'fish' / 'vendor_completions.d',
      ],
    )
  endforeach
endif
