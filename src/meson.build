library_sources += files(
  'arith/bpsw.cpp',
  'arith/comb.cpp',
  'arith/lanes.cpp',
  'arith/limbs.cpp',
  'arith/modulus.cpp',
  'arith/powers.cpp',
  'arith/safe_primes.cpp',
  'arith/secret_powers.cpp',
  'arith/secret_primality.cpp',
  'arith/secret_sieve.cpp',
  'arith/small_factors.cpp',
  'backends/dispatch.cpp',
  'backends/portable.cpp',
  'background_hash.cpp',
  'bytes.cpp',
  'declassify.cpp',
  'file.cpp',
  'hash.cpp',
  'kdf.cpp',
  'key_material.cpp',
  'key_work.cpp',
  'locked_file.cpp',
  'parallel.cpp',
  'process.cpp',
  'random.cpp',
  'scrub.cpp',
  'secret.cpp',
  'secret_memory.cpp',
  'staged_file.cpp',
  'text.cpp',
  'version.cpp',
)

# UBSan's checks in the unrolled kernels would take minutes to compile. ASan's stay.
no_ubsan = get_option('b_sanitize').contains('undefined') ? ['-fno-sanitize=undefined'] : []

# Only these files are built for a newer CPU, and dispatch.cpp calls them only on one.
if get_option('simd') and host_machine.cpu_family() == 'x86_64'
  library_arguments += '-DFSIG_X86_BACKENDS'
  foreach name, flags : {'avx2': ['-mavx2'], 'ifma': ['-mavx512f', '-mavx512ifma']}
    backend_libraries += static_library(
      'fsig-' + name,
      'backends' / name + '.cpp',
      cpp_args: [flags, '-mbmi2', no_ubsan],
      include_directories: all_headers,
      gnu_symbol_visibility: 'inlineshidden',
      override_options: standard,
      pic: true,
    )
  endforeach
endif
