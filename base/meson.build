sources += files(
  'arena.c',
  'buffer.c',
  'calendar.c',
  'context.c',
  'dynamic.c',
  'json.c',
  'list.c',
  'map.c',
  'path.c',
  'random.c',
  'text.c',
)
