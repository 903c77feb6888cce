library_sources += files(
  'armor.cpp',
  'cardano.cpp',
  'data_hash.cpp',
  'files.cpp',
  'key_file.cpp',
  'keygen.cpp',
  'outputs.cpp',
  'public_key.cpp',
  'secret_key_format.cpp',
  'signature.cpp',
  'signer.cpp',
  'verifier.cpp',
)
