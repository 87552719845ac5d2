// SQLite statements from formats as for sqlite3_mprintf, where %Q quotes a value and "%w" a name.
// After a failure, sqlite3_errmsg has the cause.
#pragma once
#include <sqlite3.h>
#include <stdint.h>

// For one thread at a time. The database must be closed even if this fails.
bool sql_open(const char *path, int flags, sqlite3 **database);
bool sql_prepare(sqlite3 *database, sqlite3_stmt **statement, const char *format, ...);
// Runs a statement that returns no rows, and resets it.
bool sql_step(sqlite3_stmt *statement);
bool sql_run(sqlite3 *database, const char *format, ...);
// The first column of the first row.
bool sql_number(sqlite3 *database, int64_t *number, const char *format, ...);
