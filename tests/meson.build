subdir('fuzz')
if not get_option('fuzz')
  subdir('unit')
  subdir('bench')
endif
