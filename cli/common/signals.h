// A signal that stops the command first removes its unfinished outputs.
#pragma once

// Call it before starting any thread.
void signals_handle(void);
// Ends the process as that signal would by default.
void signals_die_of(int number);
