compare_sources = files(
  'advice.cpp',
  'candidates.cpp',
  'comparison.cpp',
  'generic_tables.cpp',
  'hw_tables.cpp',
  'lifetime.cpp',
  'main.cpp',
  'output.cpp',
  'projection.cpp',
  'scaling.cpp',
  'setups.cpp',
  'table.cpp',
)
