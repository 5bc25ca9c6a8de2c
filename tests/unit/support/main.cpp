#define CATCH_CONFIG_MAIN
#include <support/test.hpp>
