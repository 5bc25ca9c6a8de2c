#include <muster/record/shim/modules.h>

#include <dlfcn.h>
#include <link.h>
#include <string.h>

const char* path_at(const void* address) {
    Dl_info module;
    return dladdr(address, &module) ? module.dli_fname : "";
}

struct choice {
    int place;
    const char* path;
};

static int choose_module(struct dl_phdr_info* module, size_t size, void* data) {
    (void)size;
    struct choice* const choice = data;
    choice->path = module->dlpi_name;
    return choice->place-- == 0;
}

void* module_defining(const char* symbol) {
    static const char own = 0;
    void* address = dlsym(RTLD_NEXT, symbol);
    /* Nothing may be opened from within dl_iterate_phdr. The first module is the program. */
    for (int place = 1; !address; ++place) {
        struct choice choice = {place, NULL};
        if (!dl_iterate_phdr(choose_module, &choice)) {
            return NULL;
        }
        void* const module =
            strcmp(choice.path, path_at(&own)) != 0 ? dlopen(choice.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        if (module) {
            address = dlsym(module, symbol);
            dlclose(module);
        }
    }
    return dlopen(path_at(address), RTLD_LAZY | RTLD_NOLOAD);
}
