rivals_dep = declare_dependency(
  link_with: static_library(
    'rivals',
    files(
      'bliss/coding.cpp',
      'bliss/ring.cpp',
      'bliss/sampling.cpp',
      'bliss/scheme.cpp',
      'bliss/signing.cpp',
      'itkis_reyzin/exponents.cpp',
      'itkis_reyzin/keygen.cpp',
      'itkis_reyzin/primes.cpp',
      'itkis_reyzin/scheme.cpp',
      'linear/krawczyk.cpp',
      'linear/trivial.cpp',
      'paper_trees/paper_trees.cpp',
      'rivals.cpp',
    ),
    dependencies: fsig_internal_dep,
    # These are timed, so they are optimised as the library is.
  ),
  dependencies: fsig_internal_dep,
)
