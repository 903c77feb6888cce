library_sources += files(
  'guard.cpp',
  'keys.cpp',
  'options.cpp',
  'parameters.cpp',
  'sequencer.cpp',
  'signatures.cpp',
  'signer.cpp',
)
