library_sources += files(
  'chain.cpp',
  'excerpt.cpp',
  'extract.cpp',
  'list.cpp',
  'log_files.cpp',
  'records_file.cpp',
  'report.cpp',
  'rotation.cpp',
  'seals_file.cpp',
  'verifier.cpp',
  'writer.cpp',
)
