subdir('paper')

versus_ntl = disabler()
if not get_option('bench').disabled()
  versus_ntl = executable(
    'fsig-versus-ntl',
    files('contests.cpp', 'race.cpp', 'versus_ntl.cpp'),
    dependencies: [fsig_static_dep, paper_dep, fmt, cli11],
  )
endif
