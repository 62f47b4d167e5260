/* Loading a shared library on first use. Starting up is most of what an ALTER costs. */
#pragma once

#include "base/context.h"

typedef void (*dynamic_function)(void);

/* The function `name` of the library `soname`, which then stays loaded. Cast it to its type. */
MUST_CHECK dynamic_function dynamic_load(context *cx, const char *soname, const char *name);

/* Loads a function with the type that its header declares. */
#define DYNAMIC(cx, soname, name) ((__typeof__(name) *)dynamic_load(cx, soname, #name))
