executable('bare-commit', 'bare_commit.c')
executable('stopwatch', 'stopwatch.c')
