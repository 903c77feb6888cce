unit_folder = 'lib/systemd/system'
foreach service : ['fsig-agent@.service', 'fsig-journal.service', 'fsig-update@.service']
  configure_file(
    input: service + '.in',
    output: service,
    configuration: {
      'bindir': get_option('prefix') / get_option('bindir'),
      'libexecdir': get_option('prefix') / get_option('libexecdir'),
    },
    install_dir: unit_folder,
  )
endforeach
install_data('fsig-journal', install_dir: get_option('libexecdir') / 'fsig', install_mode: 'rwxr-xr-x')
install_data('fsig-update@.timer', 'fsig-user@.service', install_dir: unit_folder)
install_data('fsig.sysusers', rename: 'fsig.conf', install_dir: 'lib/sysusers.d')
subdir('user')
