if get_option('fuzz')
  subdir('fuzz')
else
  subdir('unit')
  subdir('bench')
endif
