library_sources += files(
  'checksums.cpp',
  'keyring.cpp',
  'keyring_files.cpp',
  'listed_files.cpp',
  'parameter_checks.cpp',
  'revocation_check.cpp',
  'verifier.cpp',
)
subdir('builtin')
