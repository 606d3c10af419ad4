// Open CASCADE's process-wide settings, its messages and its exceptions.
#pragma once
#include <functional>
#include <string>

class Message_ProgressRange;

/// Silences Open CASCADE, and sets the encoding of STEP names and the most threads, where 0 is one for each core.
/// Throws for an encoding that it does not know.
void start_occt(const std::string &encoding, unsigned thread_count);

/// Starts the threads of the mesher, on the first call. False if there is only the calling one.
bool start_occt_threads();

/// Text in one of the encodings that `start_occt` knows, as UTF-8.
std::string decoded(const std::string &raw, const std::string &encoding);

/// Runs `work`, and turns Open CASCADE's exceptions into std::runtime_error or std::bad_alloc.
void with_occt_errors(const std::function<void()> &work);

/// Runs `work` with a range that moves the progress bar. Throws std::bad_alloc if the memory ran out meanwhile.
void with_progress(const std::function<void(const Message_ProgressRange &)> &work);

/// The first failure that Open CASCADE has reported since the last call, in brackets after a space, or nothing.
std::string take_complaint();
