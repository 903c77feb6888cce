unit_folder = 'lib/systemd/system'
configure_file(
  input: 'fsig-update@.service.in',
  output: 'fsig-update@.service',
  configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  install_dir: unit_folder,
)
install_data('fsig-update@.timer', install_dir: unit_folder)
install_data('fsig.sysusers', rename: 'fsig.conf', install_dir: 'lib/sysusers.d')
