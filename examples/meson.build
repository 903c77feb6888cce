add_languages('c', native: false)
examples = []
foreach source : ['own_leaf.cpp', 'shortest.cpp', 'sign.c', 'sign_and_verify.cpp', 'verify.c']
  examples += executable(
    source.split('.')[0],
    source,
    c_args: ['-std=c99', '-pedantic', '-Wconversion'],
    dependencies: [fsig_dep, source == 'own_leaf.cpp' ? openssl : []],
    # So that a sanitizer's C++ half is linked.
    link_language: 'cpp',
    build_rpath: openssl_runtime,
  )
endforeach
