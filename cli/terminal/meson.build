# What any of our programs needs in order to talk to a person. It knows nothing of fsig's commands.
terminal = static_library(
  'terminal',
  files('interrupts.cpp', 'key_arguments.cpp', 'progress_bar.cpp', 'prompt.cpp', 'report.cpp', 'values.cpp'),
  include_directories: all_headers,
  override_options: [light_optimization],
  dependencies: fmt,
)
terminal_dep = declare_dependency(link_with: terminal, dependencies: [cli11, fmt, json])
