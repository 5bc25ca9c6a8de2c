/* The modules that the process has loaded. */
#pragma once

/* A handle of the first module that defines `symbol`, however it was opened, other than this one. Null if none does. */
void* module_defining(const char* symbol);
/* The path of the module that `address` lies in; "" if there is none. */
const char* path_at(const void* address);
