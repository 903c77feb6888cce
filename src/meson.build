library_sources += files(
  'arith/backends/dispatch.cpp',
  'arith/backends/portable.cpp',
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
  'encoding/bytes.cpp',
  'encoding/escape.cpp',
  'encoding/text.cpp',
  'encoding/text_stream.cpp',
  'hash/background_hash.cpp',
  'hash/hash.cpp',
  'hash/kdf.cpp',
  'hash/sha256_blocks.cpp',
  'hash/shake.cpp',
  'messages.cpp',
  'os/child.cpp',
  'os/content_reader.cpp',
  'os/file.cpp',
  'os/key_work.cpp',
  'os/locked_file.cpp',
  'os/parallel.cpp',
  'os/process.cpp',
  'os/staged_file.cpp',
  'os/timer.cpp',
  'secret/buffer.cpp',
  'secret/random.cpp',
  'secret/scrub.cpp',
  'secret/secret_memory.cpp',
  'state/folder.cpp',
  'state/record.cpp',
)

# The test of constant time puts its own function in place of this one, which it cannot do within a
# unit of the unity build.
separate_objects += static_library(
  'fsig-declassify',
  'secret/declassify.cpp',
  include_directories: all_headers,
  gnu_symbol_visibility: 'inlineshidden',
  override_options: standard,
  pic: true,
)

# UBSan's checks in the unrolled kernels would take minutes to compile. ASan's stay.
no_ubsan = get_option('b_sanitize').contains('undefined') ? ['-fno-sanitize=undefined'] : []

# Only these files are built for a newer CPU, and dispatch.cpp calls them only on one.
if get_option('simd') and host_machine.cpu_family() == 'x86_64'
  library_arguments += '-DFSIG_X86_BACKENDS'
  foreach name, flags : {'avx2': ['-mavx2'], 'ifma': ['-mavx512f', '-mavx512bw', '-mavx512ifma']}
    separate_objects += static_library(
      'fsig-' + name,
      'arith' / 'backends' / name + '.cpp',
      cpp_args: [flags, '-mbmi2', no_ubsan],
      include_directories: all_headers,
      gnu_symbol_visibility: 'inlineshidden',
      override_options: standard,
      pic: true,
    )
  endforeach
endif
