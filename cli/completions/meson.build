data = get_option('datadir')
install_data('deltaddl.bash', install_dir: data / 'bash-completion/completions', rename: 'deltaddl')
install_data('deltaddl.zsh', install_dir: data / 'zsh/site-functions', rename: '_deltaddl')
