/* Sections of Fortran arrays. A `contiguous` dummy argument would not do: gfortran 12 passes it an associate name's
 * section without packing it. */

#include <ISO_Fortran_binding.h>

#include <stdint.h>
#include <string.h>

/* Returns the first element, and sets the bytes from one to the next in each dimension. */
void* muster_fortran_strides(const CFI_cdesc_t* array, int64_t* strides) {
    for (int axis = 0; axis < array->rank; ++axis) {
        strides[axis] = array->dim[axis].sm;
    }
    return array->base_addr;
}

/* Copies from `section` to `dense`, or back. Returns the end of `dense`. */
char* muster_fortran_pack(int rank, const int64_t* shape, const int64_t* strides, int width, char* section, char* dense,
                          int back) {
    if (rank == 0 || (rank == 1 && strides[0] == width)) {
        const size_t size = (size_t)width * (rank == 0 ? 1 : shape[0]);
        memcpy(back ? section : dense, back ? dense : section, size);
        return dense + size;
    }
    for (int64_t i = 0; i < shape[rank - 1]; ++i) {
        dense = muster_fortran_pack(rank - 1, shape, strides, width, section + i * strides[rank - 1], dense, back);
    }
    return dense;
}

/* Returns 0 unless the list is of int32 or int64. */
int muster_fortran_widen(const CFI_cdesc_t* list, int64_t* numbers) {
    if (list->rank != 1 || (list->type != CFI_type_int32_t && list->type != CFI_type_int64_t)) {
        return 0;
    }
    for (CFI_index_t i = 0; i < list->dim[0].extent; ++i) {
        const void* number = (const char*)list->base_addr + i * list->dim[0].sm;
        numbers[i] = list->type == CFI_type_int32_t ? *(const int32_t*)number : *(const int64_t*)number;
    }
    return 1;
}
