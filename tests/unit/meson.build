# Each file is a suite, and its tests register themselves.
suites = files(
  'agreement_test.c',
  'arena_test.c',
  'calendar_test.c',
  'catalog_test.c',
  'check_test.c',
  'checkpoint_test.c',
  'collections_test.c',
  'commit_test.c',
  'corpus_test.c',
  'depth_test.c',
  'hint_test.c',
  'json_test.c',
  'keyword_test.c',
  'known_fault_test.c',
  'limit_test.c',
  'log_test.c',
  'memory_test.c',
  'parquet_test.c',
  'path_test.c',
  'race_test.c',
  'repl_test.c',
  'round_trip_test.c',
  'rows_test.c',
  'rule_test.c',
  'schema_json_test.c',
  'script_test.c',
  'store_test.c',
  'syntax_error_test.c',
  'text_test.c',
  'token_test.c',
  'transcript_test.c',
  'tree_test.c',
  'verdict_test.c',
)

unit_tests = executable(
  'unit-tests',
  files('checking.c', 'logs.c', 'main.c', 'support.c', 'warehouse.c') + suites,
  c_args: [
    '-DCOMMAND="@0@"'.format(command.full_path()),
    '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures'),
    '-DPROJECT="@0@"'.format(meson.project_source_root()),
  ],
  link_args: '-Wl,--wrap=malloc,--wrap=calloc', # for memory_test.c
  dependencies: [deltaddl_dep, dependency('check', version: '>= 0.13')],
)
test('unit', unit_tests, depends: command, timeout: 600, verbose: true)
