/* The audit and erase commands. Each gives the exit status. */
#pragma once

#include "cli/options.h"

int audit(deltaddl *db, const options *o);
int erase(deltaddl *db, const options *o);
