/* The migrate command. */
#pragma once

#include "cli/options.h"

/* Gives the exit status. The handle's host is `o`. */
int migrate(deltaddl *db, const options *o);
