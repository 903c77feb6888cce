library_sources += files(
  'guard.cpp',
  'keys.cpp',
  'options.cpp',
  'parameters.cpp',
  'proofs.cpp',
  'revocations.cpp',
  'runtime.cpp',
  'sequencer.cpp',
  'signatures.cpp',
  'signer.cpp',
)
