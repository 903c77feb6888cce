foreach service : ['fsig-agent@.service', 'fsig-update@.service']
  configure_file(
    input: service + '.in',
    output: service,
    configuration: {'bindir': get_option('prefix') / get_option('bindir')},
    install_dir: 'lib/systemd/user',
  )
endforeach
install_data('fsig-update@.timer', install_dir: 'lib/systemd/user')
