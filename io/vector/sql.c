#include "io/vector/sql.h"

#include <stdarg.h>
#include <stddef.h>

bool sql_open(const char *path, int flags, sqlite3 **database) {
    return sqlite3_open_v2(path, database, flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_URI, NULL) ==
           SQLITE_OK;
}

static bool prepare(sqlite3 *database, sqlite3_stmt **statement, const char *format,
                    va_list arguments) {
    char *text = sqlite3_vmprintf(format, arguments);
    bool prepared = text && sqlite3_prepare_v2(database, text, -1, statement, NULL) == SQLITE_OK;
    sqlite3_free(text);
    return prepared;
}

bool sql_prepare(sqlite3 *database, sqlite3_stmt **statement, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool prepared = prepare(database, statement, format, arguments);
    va_end(arguments);
    return prepared;
}

bool sql_step(sqlite3_stmt *statement) {
    sqlite3_step(statement);
    return sqlite3_reset(statement) == SQLITE_OK;
}

bool sql_run(sqlite3 *database, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    bool ran = text && sqlite3_exec(database, text, NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_free(text);
    return ran;
}

bool sql_number(sqlite3 *database, int64_t *number, const char *format, ...) {
    sqlite3_stmt *select = NULL;
    va_list arguments;
    va_start(arguments, format);
    bool found =
        prepare(database, &select, format, arguments) && sqlite3_step(select) == SQLITE_ROW;
    va_end(arguments);
    if (found)
        *number = sqlite3_column_int64(select, 0);
    sqlite3_finalize(select);
    return found;
}
