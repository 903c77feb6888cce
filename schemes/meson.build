library_sources += files(
  'hw/common.cpp',
  'hw/hw_ro.cpp',
  'hw/hw_std.cpp',
  'name.cpp',
  'raw.cpp',
  'registry.cpp',
)
