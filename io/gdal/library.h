// GDAL's set-up, and its messages: warnings go to the log, failures into an Error.
#pragma once
#include "core/error.h"
#include "io/format_options.h"

#include <gdal.h>
#include <stdint.h>

// Applies --config and registers the drivers. Call it once, before any other use of GDAL.
void gdal_start(const FormatOptions *options);

const char *gdal_version(void);
// Blank-separated; or NULL.
const char *gdal_extensions(GDALDriverH driver);
// As path_fit_extension, for the driver that -f names.
bool gdal_fit_extension(const char *format, char *name, size_t size, Error *error);

// Call it before each of many runs; it does not load GDAL. A failure on GDAL's own threads cannot
// be traced to a file, so runs that are under way at once, and so share GDAL, must not use those.
void gdal_begin_run(bool shares);
bool gdal_is_shared(void);
// Sets the size of the block cache, but never below what an earlier call asked for.
void gdal_allow_cache(int64_t bytes);

// Forgets this thread's earlier failure. Call before the GDAL calls that gdal_ok will judge.
void gdal_watch(void);
// False if `succeeded` is, or if GDAL has reported a failure: some calls return no status, and
// some drivers carry on after one. The message is "NAME: cannot ACTION: cause".
bool gdal_ok(bool succeeded, const char *name, const char *action, Error *error);
// The same, but leaves a failure on GDAL's own threads, which may be a reader's, to a later
// gdal_ok.
bool gdal_ok_here(bool succeeded, const char *name, const char *action, Error *error);
// gdal_ok for the opening of an input. For an archive, the message says how to look inside.
bool gdal_opened(GDALDatasetH dataset, const char *name, Error *error);
