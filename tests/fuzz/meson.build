harness = static_library('harness', 'harness.c', dependencies: core_dep)
wrapped = {'reply': '-Wl,--wrap=dynamic_load,--wrap=nanosleep'}

foreach name : ['catalog', 'log', 'parquet', 'reply', 'script', 'vector']
  executable(
    name,
    name + '.c',
    c_args: '-DPROJECT="@0@"'.format(meson.project_source_root()),
    link_args: ['-fsanitize=fuzzer', wrapped.get(name, [])],
    link_whole: harness,
    dependencies: core_dep,
  )
endforeach
