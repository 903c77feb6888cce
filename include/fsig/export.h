#pragma once

/// Marks the functions and classes that the shared library exports. All other symbols are hidden.
#define FSIG_API __attribute__((visibility("default")))
