#include "tests/unit/faults.h"

#include <sys/wait.h>
#include <unistd.h>

#include "exec/api/handle.h"
#include "tests/unit/warehouse.h"

enum { STRUCK = 20, NOT_REACHED = 21 };

static fault_kind fault;
static _Atomic int countdown;
static void (*waiting_rival)(void);

static bool refuse(context *failing)
{
    report(failing, (span){0}, "STORAGE_ERROR", "an injected fault");
    return false;
}

static bool may_read(context *reading)
{
    return fault != FAILED_READ || countdown-- != 0 || refuse(reading);
}

/* Says in `strikes` whether this write is the Nth. */
static bool before_write(context *writing, bool takes_room, bool *strikes)
{
    *strikes = fault != FAILED_READ && countdown-- == 0;
    if (*strikes && waiting_rival) {
        waiting_rival();
        *strikes = false;
    }
    if (*strikes && fault == CRASH_BEFORE)
        _exit(STRUCK);
    return fault != FULL_DISK || countdown >= 0 || !takes_room || refuse(writing);
}

static bool after_write(context *writing, bool strikes, bool succeeded)
{
    if (strikes && (fault == CRASH_AFTER || fault == SHORT_WRITE))
        _exit(STRUCK);
    return strikes && fault == LOST_REPLY ? refuse(writing) : succeeded;
}

static bool faulty_stat(context *c, void *state, const char *path, file_info *info)
{
    return may_read(c) && local_store.stat(c, state, path, info);
}

static bool faulty_read(context *c, void *state, const char *path, int64_t offset, size_t length,
                        buffer *out)
{
    return may_read(c) && local_store.read(c, state, path, offset, length, out);
}

static bool faulty_list(context *c, void *state, const char *path, const char *after, list *entries)
{
    return may_read(c) && local_store.list(c, state, path, after, entries);
}

static bool faulty_create(context *c, void *state, const char *path, bytes content, durability kept)
{
    bool strikes;
    TRY(before_write(c, true, &strikes));
    if (!strikes || fault != SHORT_WRITE)
        return after_write(c, strikes, local_store.create(c, state, path, content, kept));
    void *draft = local_store.begin(c, state, path);
    return after_write(
        c, true, draft && local_store.append(c, draft, (bytes){content.data, content.length / 2}));
}

static bool faulty_delete(context *c, void *state, const char *path)
{
    bool strikes;
    return before_write(c, false, &strikes) &&
           after_write(c, strikes, local_store.delete(c, state, path));
}

/* Uploads are gathered, and so arrive here as one create. */
static void mount_faults(fault_kind kind, int nth)
{
    static const store_methods faulty_store = {faulty_stat, faulty_read, faulty_list, faulty_create,
                                               faulty_delete};
    fault = kind;
    countdown = nth;
    storage_mount(catalog_storage(db->session->catalog), CONCAT(a, warehouse, "/"), &faulty_store,
                  NULL);
}

bool run_with_fault(fault_kind kind, int nth, void (*work)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        mount_faults(kind, nth);
        work();
        _exit(countdown < 0 ? STRUCK : NOT_REACHED);
    }
    ck_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    ck_assert(WEXITSTATUS(status) == STRUCK || WEXITSTATUS(status) == NOT_REACHED);
    return WEXITSTATUS(status) == STRUCK;
}

void interleave(int nth, void (*rival)(void))
{
    mount_faults(CRASH_BEFORE, nth);
    waiting_rival = rival;
}

bool rival_has_run(void)
{
    return countdown < 0;
}
