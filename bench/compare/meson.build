# The measurements are apart from the commands, so that the tests can link them.
measuring_sources = files('lifetime.cpp', 'projection.cpp', 'secret_sizes.cpp', 'setups.cpp')
compare_sources = measuring_sources + files(
  'advice.cpp',
  'candidates.cpp',
  'comparison.cpp',
  'cronin_tables.cpp',
  'frog_table.cpp',
  'hw_tables.cpp',
  'main.cpp',
  'output.cpp',
  'plugins.cpp',
  'scaling.cpp',
  'table.cpp',
)
