command_sources = files(
  'diagnostics.c',
  'editor.c',
  'erasure.c',
  'grid.c',
  'main.c',
  'migrate.c',
  'options.c',
  'repl.c',
  'reports.c',
  'results.c',
  'run.c',
  'terminal.c',
)
