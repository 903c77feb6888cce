library_sources += files(
  'checksums.cpp',
  'keyring.cpp',
  'listed_files.cpp',
  'parameter_checks.cpp',
  'verifier.cpp',
)
subdir('builtin')
