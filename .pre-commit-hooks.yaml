# A migration is checked against all that came before it, so the hook takes the folder, not the
# files that changed. Name another folder with `args`.
- id: deltaddl-check
  name: deltaddl check
  description: Replays Delta Lake migrations in memory, and reports what they would break.
  language: system
  entry: deltaddl check
  args: [migrations]
  pass_filenames: false
  files: (?i)\.sql$
