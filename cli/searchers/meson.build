# Each optional part is tried first. With `auto`, one that does not compile is left out.

gpu_sources = files('gpu_search.cpp')
nvcc = find_program('nvcc', required: get_option('cuda'))
with_cuda = false
if nvcc.found()
  toolkit = import('fs').parent(import('fs').parent(nvcc.full_path()))
  cudart = cpp.find_library(
    'cudart_static',
    dirs: [toolkit / 'lib64', toolkit / 'lib', toolkit / 'targets' / 'x86_64-linux' / 'lib'],
    required: get_option('cuda'),
  )
  nvcc_command = [
    nvcc,
    ['-std=c++20', '-O3', '-ccbin', cpp.cmd_array()[-1], '-Xcompiler=-fPIC'],
    ['-I', meson.project_source_root(), '-I', meson.project_source_root() / 'include'],
    get_option('werror') or '-Werror' in get_option('cpp_args') ? '-Werror=all-warnings' : [],
  ]
  oldest = get_option('gpu_arch')
  trial = run_command(
    nvcc_command,
    ['-arch=' + oldest, '-c', meson.current_source_dir() / 'cuda_device.cu'],
    ['-o', meson.current_build_dir() / 'trial.o'],
    check: false,
  )
  with_cuda = cudart.found() and trial.returncode() == 0
  if not with_cuda
    problem = cudart.found() ? 'nvcc cannot compile it:\n' + trial.stderr() : 'there is no cudart_static'
    assert(not get_option('cuda').enabled(), '`setup --gpu` cannot be built, because ' + problem)
    warning('`setup --gpu` is left out, because ' + problem)
  endif
endif
if with_cuda
  # `-arch` gives machine code for the oldest GPU, and PTX that a driver can compile for any later
  # one. That fails if the driver is older than nvcc, so each later generation gets machine code
  # too. Code for sm_80 also runs on sm_86 and sm_89.
  generations = ['-arch=' + oldest]
  known = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
  foreach number : ['80', '90', '100', '120']
    if 'sm_' + number in known and number.version_compare('>' + oldest.split('_')[-1])
      generations += '-gencode=arch=compute_@0@,code=sm_@0@'.format(number)
    endif
  endforeach
  gpu_sources += custom_target(
    input: 'cuda_device.cu',
    output: 'cuda_device.o',
    depfile: 'cuda_device.d',
    command: [nvcc_command, generations, '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  )
  gpu_dependencies = [cudart, cpp.find_library('dl'), cpp.find_library('rt'), dependency('threads')]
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
mpi_trial = '''#include <mpi.h>
int main() { return MPI_Init(nullptr, nullptr); }'''
if mpi.found() and not cpp.links(mpi_trial, args: '-DOMPI_SKIP_MPICXX', dependencies: mpi, name: 'Open MPI')
  assert(not get_option('mpi').enabled(), 'fsig-mpi cannot be built, because Open MPI does not link')
  warning('fsig-mpi is left out, because Open MPI does not link')
  mpi = dependency('', required: false)
endif
with_mpi = declare_dependency(
  sources: files('mpi.cpp'),
  compile_args: '-DOMPI_SKIP_MPICXX',
  dependencies: mpi,
)
without_mpi = declare_dependency(sources: files('mpi_elsewhere.cpp'))
