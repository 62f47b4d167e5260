project(
  'deltaddl',
  'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3', 'b_ndebug=if-release'],
)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DDELTADDL_BUILD_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow',
  '-Wconversion',
  '-Wno-missing-field-initializers',
  language: 'c',
)

includes = include_directories('.', 'include')
libraries = [
  dependency('libcjson'),
  dependency('libutf8proc'),
  dependency('dl'),
  meson.get_compiler('c').find_library('m'),
  meson.get_compiler('c').find_library('roaring'),
]

# These are loaded on first use, so only their headers are needed here.
foreach name : ['libzstd', 'zlib', 'liblz4', 'snappy', 'libpcre2-8', 'libedit']
  libraries += dependency(name).partial_dependency(compile_args: true, includes: true)
endforeach

sources = []
subdir('base')
subdir('lexer')
subdir('grammar')
subdir('catalog')
subdir('exec')

library = static_library(
  'deltaddl',
  sources,
  include_directories: includes,
  dependencies: libraries,
  link_whole: parser,
  gnu_symbol_visibility: 'hidden',
)
deltaddl_dep = declare_dependency(
  include_directories: includes,
  dependencies: libraries,
  link_with: library,
)

subdir('cli')
command = executable('deltaddl', command_sources, dependencies: deltaddl_dep, install: true)

if get_option('tests')
  subdir('tests')
endif
