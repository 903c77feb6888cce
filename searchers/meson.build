gpu_sources = files('gpu_search.cpp')
gpu_dependencies = []
nvcc = find_program('nvcc', required: get_option('cuda'))
if nvcc.found()
  toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
  cudart = cpp.find_library(
    'cudart_static',
    dirs: [toolkit / 'lib64', toolkit / 'lib', toolkit / 'targets' / 'x86_64-linux' / 'lib'],
    required: get_option('cuda'),
  )
  gpu_dependencies = [cudart, cpp.find_library('dl'), cpp.find_library('rt'), dependency('threads')]
endif
if nvcc.found() and cudart.found()
  gpu_sources += custom_target(
    input: 'cuda_device.cu',
    output: 'cuda_device.o',
    depfile: 'cuda_device.d',
    command: [
      nvcc,
      ['-std=c++20', '-O3', '-arch=' + get_option('gpu_arch'), '-Werror=all-warnings'],
      ['-ccbin', cpp.cmd_array()[-1], '-Xcompiler=-fPIC'],
      ['-I', meson.project_source_root(), '-I', meson.project_source_root() / 'include'],
      ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
else
  gpu_sources += files('no_cuda.cpp')
  gpu_dependencies = []
endif
gpu_dep = declare_dependency(
  include_directories: all_headers,
  link_with: static_library(
    'gpu',
    gpu_sources,
    include_directories: all_headers,
    dependencies: gpu_dependencies,
  ),
)

mpi = dependency('ompi-c', include_type: 'system', required: get_option('mpi'))
with_mpi = declare_dependency(
  sources: files('mpi.cpp'),
  compile_args: '-DOMPI_SKIP_MPICXX',
  dependencies: mpi,
)
without_mpi = declare_dependency(sources: files('mpi_elsewhere.cpp'))
