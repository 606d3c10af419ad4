// The terminal: arguments in UTF-8, messages, the progress bar and Ctrl-C.
#pragma once
#include <string>
#include <vector>

/// Sets the terminal up, and returns the arguments after the program's name. From here on, Ctrl-C ends the program.
std::vector<std::string> start_terminal(int argc, char **argv);

/// Prints a line on the error stream, in place of the progress bar.
void tell(const std::string &message);
inline void warn(const std::string &message) { tell("warning: " + message); }

/// Draws the bar, if the error stream is a terminal.
void show_progress(const char *stage, double fraction);
void hide_progress();

/// While one lives, Ctrl-C is only noted, and it ends the program when the guard goes.
class DeferredInterrupt {
public:
    DeferredInterrupt();
    DeferredInterrupt(const DeferredInterrupt &) = delete;
    ~DeferredInterrupt();
    bool is_pending() const;
};
