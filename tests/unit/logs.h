/* A table in memory, whose log is written by hand. JSON here has single quotes. */
#pragma once

#include "tests/unit/support.h"

#define TABLE "memory:/t"

#define PROTOCOL_BODY "{'minReaderVersion':1,'minWriterVersion':2}"
#define METADATA_BODY(id, configuration)                                                           \
    "{'id':'" id "','schemaString':'{\\'type\\':\\'struct\\',\\'fields\\':[]}',"                   \
    "'partitionColumns':[],'configuration':{" configuration "}}"

#define PROTOCOL "{'protocol':" PROTOCOL_BODY "}\n"
#define METADATA(id) "{'metaData':" METADATA_BODY(id, "") "}\n"
#define ADD(path) "{'add':{'path':'" path "','size':1}}\n"
#define REMOVE(path) "{'remove':{'path':'" path "'}}\n"

const char *log_location(int64_t version, const char *suffix);
void write_log(int64_t version, const char *suffix, const char *content);

/* "version 2, id m, domains d=x, files a b", or the class of the error. */
const char *table_state(void);
