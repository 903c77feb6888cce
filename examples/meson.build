add_languages('c', native: false)
examples = []
# Each example's source file, and the libraries that it needs besides fsig.
foreach source, others : {
  'one_time_passwords.cpp': gmp,
  'own_composition.cpp': sodium,
  'own_leaf.cpp': openssl,
  'shortest.cpp': [],
  'sign.c': [],
  'sign_and_verify.cpp': [],
  'verify.c': [],
}
  examples += executable(
    source.split('.')[0],
    source,
    c_args: ['-std=c99', '-pedantic', '-Wconversion'],
    dependencies: [fsig_dep, others],
    # So that a sanitizer's C++ half is linked.
    link_language: 'cpp',
    build_rpath: openssl_runtime,
  )
endforeach
examples += shared_module('bench_plugin', 'bench_plugin.cpp', name_prefix: '', dependencies: [fsig_dep, openssl], build_rpath: openssl_runtime)
