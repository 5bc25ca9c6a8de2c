#pragma once

/// Marks what libmuster.so exports. Everything else is hidden.
#define MUSTER_API __attribute__((visibility("default")))
