// Work on a card whose memory is short.
#pragma once
#include "gpu/device.h"

// Does the items from `first` on, and waits for them.
typedef bool GpuPiece(const void *task, size_t first, size_t count, GpuStream *stream,
                      Error *error);

// Does all items at once or, while memory is refused, in halves. A piece starts at a multiple of
// `least`.
bool gpu_in_pieces(GpuPiece *run, const void *task, size_t count, size_t least, GpuStream *stream,
                   Error *error);
// Whether this thread's last failure on a card was for want of memory.
bool gpu_ran_short(void);
