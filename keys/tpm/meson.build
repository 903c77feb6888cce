# The code that calls tpm2-tss is built apart, so that the choice recompiles nothing else.
tss = dependency('tss2-esys', version: '>=3.0', include_type: 'system', required: get_option('tpm'))
tss_arguments = []
tss_parts = [tss.partial_dependency(compile_args: true, includes: true)]
if tss.found() and get_option('tss_archive') != ''
  tss_arguments = '-DFSIG_TSS_IS_LINKED'
  tss_parts += cpp.find_library('tss2', dirs: get_option('tss_archive'), static: true)
elif tss.found()
  tss_parts += dependency('dl')
endif
has_tpm = tss.found() and (get_option('tss_archive') != '' or not get_option('prefer_static'))

library_sources += files('connection.cpp')
separate_objects += static_library(
  'tpm',
  has_tpm ? files('tpm.cpp', 'tss.cpp') : files('no_tpm.cpp'),
  cpp_args: tss_arguments,
  include_directories: all_headers,
  dependencies: [has_tpm ? tss_parts : [], library_dependencies],
  override_options: standard + [light_optimization],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
