/* What check finds, as text, JSON, GitHub annotations or SARIF. */
#pragma once

#include "cli/options.h"

void print_report(const deltaddl_report *report, output_format format);
