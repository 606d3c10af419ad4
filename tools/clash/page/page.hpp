// The report as one HTML file, with a 3D view.
#pragma once
#include "../picture/picture.hpp"

/// Throws in a build without three.js.
void require_pages();

/// The findings must have their regions.
std::string as_html(const Report &report, View view);

/// Whether a file's bytes are a page that the tool has written.
bool is_html_report(std::istream &file);
