sign_and_verify = executable('sign_and_verify', 'sign_and_verify.cpp', dependencies: fsig_dep)
