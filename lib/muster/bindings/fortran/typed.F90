! The generic routines, for each type.

#define WIDTH storage_size(values) / 8

module muster_of_int8
#define ELEMENT integer(int8)
#define ELEMENT_KIND integer_kind
#include "typed.inc"
end module

module muster_of_int16
#define ELEMENT integer(int16)
#define ELEMENT_KIND integer_kind
#include "typed.inc"
end module

module muster_of_int32
#define ELEMENT integer(int32)
#define ELEMENT_KIND integer_kind
#include "typed.inc"
end module

module muster_of_int64
#define ELEMENT integer(int64)
#define ELEMENT_KIND integer_kind
#include "typed.inc"
end module

module muster_of_real32
#define ELEMENT real(real32)
#define ELEMENT_KIND real_kind
#include "typed.inc"
end module

module muster_of_real64
#define ELEMENT real(real64)
#define ELEMENT_KIND real_kind
#include "typed.inc"
end module

module muster_of_complex32
#define ELEMENT complex(real32)
#define ELEMENT_KIND complex_kind
#include "typed.inc"
end module

module muster_of_complex64
#define ELEMENT complex(real64)
#define ELEMENT_KIND complex_kind
#include "typed.inc"
end module

module muster_of_logical
#define ELEMENT logical
#define ELEMENT_KIND logical_kind
#include "typed.inc"
end module

#undef WIDTH
#define WIDTH len(values)

module muster_of_string
#define ELEMENT character(*)
#define ELEMENT_KIND string_kind
#include "typed.inc"
end module

module muster_typed
    use muster_of_int8
    use muster_of_int16
    use muster_of_int32
    use muster_of_int64
    use muster_of_real32
    use muster_of_real64
    use muster_of_complex32
    use muster_of_complex64
    use muster_of_logical
    use muster_of_string
    implicit none
end module
