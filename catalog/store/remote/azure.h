/* Azure Storage: its settings and the three ways to authorise. Instance metadata is never asked. */
#pragma once

#include "catalog/store/remote/http.h"

/* From the connection string, or else the variables. Any may be NULL. */
typedef struct {
    const char *account, *key, *signature, *endpoint;
    const char *suffix; /* such as core.windows.net */
} azure_settings;

azure_settings azure_settings_of(arena *a);

/* What Shared Key signs. */
const char *azure_string_to_sign(arena *a, const http_request *request, const char *account);
MUST_CHECK bool azure_authorise(context *cx, http_client *c, const char *account,
                                http_request *request);
