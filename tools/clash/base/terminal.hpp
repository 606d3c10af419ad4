// The terminal: arguments in UTF-8, messages and the progress bar.
#pragma once
#include <string>
#include <vector>

/// Sets the terminal up, and returns the arguments after the program's name.
std::vector<std::string> start_terminal(int argc, char **argv);

/// Prints one line on the error stream, in place of the progress bar. Control characters are shown as escapes.
void tell(const std::string &message);

/// Draws the bar, if the error stream is a terminal.
void show_progress(const char *stage, double fraction);
/// Safe in a signal handler.
void hide_progress();

/// Writes to the error stream as it is. Safe in a signal handler.
void write_error(const char *text);
