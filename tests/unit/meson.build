# Each file is a suite, and its tests register themselves.
suites = files(
  'arena_test.c',
  'calendar_test.c',
  'checkpoint_test.c',
  'collections_test.c',
  'corpus_test.c',
  'json_test.c',
  'keyword_test.c',
  'limit_test.c',
  'log_test.c',
  'parquet_test.c',
  'path_test.c',
  'round_trip_test.c',
  'schema_json_test.c',
  'script_test.c',
  'store_test.c',
  'syntax_error_test.c',
  'text_test.c',
  'token_test.c',
  'tree_test.c',
)

unit_tests = executable(
  'unit-tests',
  files('logs.c', 'main.c', 'support.c') + suites,
  c_args: '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures'),
  dependencies: [deltaddl_dep, dependency('check', version: '>= 0.13')],
)
test('unit', unit_tests, timeout: 600, verbose: true)
