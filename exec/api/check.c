/* Checking scripts. */
#include "exec/api/handle.h"

static deltaddl_status check(deltaddl *db, context *cx, void *arguments)
{
    (void)arguments;
    api_begin(db);
    return status_of(fail(cx, NOT_EXECUTABLE, "check is not built yet"));
}

deltaddl_status deltaddl_check(deltaddl *db, const deltaddl_check_options *options,
                               const deltaddl_report **report)
{
    *report = NULL;
    return api_call(db, check, (void *)options);
}

const char *deltaddl_rule_summary(const char *code)
{
    (void)code;
    return NULL;
}
