/* Handles on separate threads add columns to one table. The argument is the warehouse. */
#include <deltaddl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 4 };

typedef struct {
    const char *warehouse;
    char sql[256];
    bool failed;
} job;

static void *work(void *argument)
{
    job *j = argument;
    deltaddl *db;
    const deltaddl_result *result;
    const deltaddl_cell *row;
    deltaddl_status status =
        deltaddl_open(&db, &(deltaddl_options){DELTADDL_OPTIONS_VERSION, j->warehouse});
    if (status == DELTADDL_OK)
        status = deltaddl_load(db, "job", j->sql, strlen(j->sql));
    while (status == DELTADDL_OK && (status = deltaddl_run_next(db, &result)) == DELTADDL_OK)
        while (deltaddl_next_row(db, DELTADDL_AS_JSON, &row) == DELTADDL_OK)
            continue;
    j->failed = status == DELTADDL_ERROR;
    if (j->failed)
        puts(deltaddl_error(db)->message);
    deltaddl_close(db);
    return NULL;
}

int main(int count, char **arguments)
{
    job first = {arguments[count - 1], "CREATE TABLE t (id INT)"}, jobs[THREADS];
    pthread_t threads[THREADS];
    work(&first);
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = first;
        (void)snprintf(jobs[i].sql, sizeof jobs[i].sql,
                       "ALTER TABLE t ADD COLUMN c%d INT; INSERT INTO t (id) VALUES (%d);"
                       "SELECT sum(id) FROM t WHERE string(id) RLIKE '[0-9]'",
                       i, i);
        if (pthread_create(&threads[i], NULL, work, &jobs[i]))
            return 1;
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        first.failed |= jobs[i].failed;
    }
    return first.failed;
}
