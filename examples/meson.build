sign_and_verify = executable('sign_and_verify', 'sign_and_verify.cpp', dependencies: fsig_dep)
own_leaf = executable('own_leaf', 'own_leaf.cpp', dependencies: [fsig_dep, openssl])
