examples = []
foreach name, libraries : {'sign_and_verify': [], 'own_leaf': [openssl]}
  examples += executable(
    name,
    name + '.cpp',
    dependencies: [fsig_dep, libraries],
    build_rpath: openssl_runtime,
  )
endforeach
