/* The statistics that the log holds for a file that has been written. */
#pragma once

#include "catalog/delta/metadata.h"
#include "exec/rows/shred.h"

/* The characters of a string that are kept. */
enum { STATISTICS_PREFIX = 32 };

/* Marks the fields that the table wants statistics for. */
void statistics_choose(arena *a, const metadata *m, list columns);
const char *statistics_text(arena *a, const parquet_writer *finished, list columns);
