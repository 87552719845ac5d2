// One layer of a file through the pipeline: read, decode, convert, check, encode, write.
#pragma once
#include "cli/geoconv/job.h"

// The job's converter is open and not yet prepared, and its request has the frames.
bool layer_convert(Job *job, const PointLayer *declared, Error *error);
// Converts as whichever layer of the job is under way.
PointProbe layer_probe(Job *job);
