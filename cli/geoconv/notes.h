// Remarks on points that convert, but are probably not what the user meant.
#pragma once
#include "cli/geoconv/job.h"

// The first of a batch's results that lies deep underground, or its count.
size_t find_deep(const PointRequest *request, const PointBatch *batch);
// Each speaks once in a job.
void note_depth(Job *job, const PointBatch *batch, size_t first_deep);
void note_stray(Job *job, const PointBatch *batch, const ConverterOutcome *outcome);
// Says the error's message of one point.
void note_at(const Job *job, const PointBatch *batch, size_t index, Error *note);
