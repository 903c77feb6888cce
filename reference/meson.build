paper_dep = disabler()
ntl = cpp.find_library('ntl', has_headers: 'NTL/ZZ.h', required: get_option('tests').enabled())
if ntl.found()
  paper_dependencies = [ntl, gmp, openssl, dependency('threads')]
  paper_dep = declare_dependency(
    link_with: static_library(
      'paper',
      files('bridge.cpp', 'proof.cpp', 'schemes.cpp', 'sequencer.cpp'),
      include_directories: all_headers,
      dependencies: paper_dependencies,
      build_by_default: false,
    ),
    include_directories: all_headers,
    dependencies: paper_dependencies,
  )
endif
