#pragma once

// What a program itself tells the recorder.

namespace muster::record {

/// The calls of annotate.h.
void enter_own_state(const char* name);
void leave_own_state();
void log_counter(const char* name, double value);

/// MPI_Pcontrol: level 0 pauses logging, and 1 resumes it.
void set_level(int level);

}  // namespace muster::record
