// Which kind of file an input is, and which an output is to be.
#pragma once
#include "io/points/format.h"

const PointFormat *point_format_of_input(Input *input, const PointRequest *request, Error *error);
// Also sets the request's `rewrites`.
const PointWriter *point_writer_for(const PointFormat *input, PointRequest *request, Error *error);

// Gives an input's file name the extension that its output needs, by -f or for want of a writer.
bool point_fit_extension(const FormatOptions *options, char *name, size_t size, Error *error);

// For `writes`: whether -f gives one of these blank-separated names or, without -f, the output has
// one as its extension.
bool output_is_named(const PointRequest *request, const char *names);
