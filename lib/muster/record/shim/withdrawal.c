#include <muster/record/shim/withdrawal.h>

#include <muster/record/shim/stubs.h>

#include <dlfcn.h>
#include <link.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as numbers. */
static void zero(uintptr_t word, int is_read_only) {
    const uintptr_t page_size = (uintptr_t)getpagesize();
    void* const page = (void*)(word & ~(page_size - 1));
    if (!is_read_only || mprotect(page, page_size, PROT_READ | PROT_WRITE) == 0) {
        *(uintptr_t*)word = 0;
    }
    if (is_read_only) {
        mprotect(page, page_size, PROT_READ);
    }
}

/* The stubs are counted through both names of each function. 0 for one that has a target. */
static uintptr_t missing_stub(size_t place) {
    const struct function* const function = &functions[place / 2];
    const struct target* const target = &function->targets[place % 2];
    return target->address || target->watched ? 0 : (uintptr_t)function->stubs[place % 2];
}

struct linkage {
    const ElfW(Rela) * relocations;
    size_t relocation_count;
    const ElfW(Sym) * symbols;
    /* What the loader has made read-only after relocating it: whole pages only. */
    uintptr_t sealed_begin;
    uintptr_t sealed_end;
};

static struct linkage linkage_of(const struct dl_phdr_info* module) {
    const uintptr_t base = module->dlpi_addr;
    const uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);
    struct linkage found = {0};
    for (const ElfW(Phdr)* segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; ++segment) {
        const uintptr_t begin = base + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO) {
            found.sealed_begin = begin & page_mask;
            found.sealed_end = (begin + segment->p_memsz) & page_mask;
        }
        for (const ElfW(Dyn)* entry = (void*)begin; segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; ++entry) {
            /* On most machines the loader has added the base. */
            const uintptr_t address = entry->d_un.d_ptr + (entry->d_un.d_ptr < base ? base : 0);
            if (entry->d_tag == DT_RELA) {
                found.relocations = (void*)address;
            } else if (entry->d_tag == DT_RELASZ) {
                found.relocation_count = entry->d_un.d_val / sizeof(ElfW(Rela));
            } else if (entry->d_tag == DT_SYMTAB) {
                found.symbols = (void*)address;
            }
        }
    }
    return found;
}

static int unbind_weak_references(struct dl_phdr_info* module, size_t size, void* data) {
    (void)size;
    (void)data;
    const struct linkage linkage = linkage_of(module);
    for (size_t at = 0; linkage.relocations && linkage.symbols && at < linkage.relocation_count; ++at) {
        const ElfW(Sym)* const symbol = &linkage.symbols[ELF64_R_SYM(linkage.relocations[at].r_info)];
        const uintptr_t word = module->dlpi_addr + linkage.relocations[at].r_offset;
        const int is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF;
        for (size_t place = 0; is_weak && *(uintptr_t*)word != 0 && place < 2 * function_count; ++place) {
            if (*(uintptr_t*)word == missing_stub(place)) {
                zero(word, word >= linkage.sealed_begin && word < linkage.sealed_end);
            }
        }
    }
    return 0;
}

void withdraw_missing_functions(void) {
    dl_iterate_phdr(unbind_weak_references, NULL);
    /* For the modules that are still to come: the loader passes over a symbol whose value is 0. */
    for (size_t place = 0; place < 2 * function_count; ++place) {
        Dl_info module;
        void* symbol = NULL;
        if (missing_stub(place) && dladdr1((void*)missing_stub(place), &module, &symbol, RTLD_DL_SYMENT) && symbol) {
            zero((uintptr_t)&((ElfW(Sym)*)symbol)->st_value, 1);
        }
    }
}
/* NOLINTEND(performance-no-int-to-ptr) */
