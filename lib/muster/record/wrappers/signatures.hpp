#pragma once

// The types of functions that a program's MPI may have, though the header that we build with does not.

#include <mpi.h>

#include <type_traits>

namespace muster::record {

template <class... Parameters>
auto persistent_form(int (*)(Parameters...)) -> int (*)(Parameters..., MPI_Info, MPI_Request*);

template <class Parameter>
using RequestForStatus = std::conditional_t<std::is_same_v<Parameter, MPI_Status*>, MPI_Request*, Parameter>;
template <class... Parameters>
auto non_blocking_form(int (*)(Parameters...)) -> int (*)(RequestForStatus<Parameters>...);

template <auto Older>
using Like = decltype(Older);
template <auto Blocking>
using Persistent = decltype(persistent_form(Blocking));
template <auto Blocking>
using WithRequestForStatus = decltype(non_blocking_form(Blocking));

using PartitionedInit = int (*)(void*, int, MPI_Count, MPI_Datatype, int, int, MPI_Comm, MPI_Info, MPI_Request*);
using IdupWithInfo = int (*)(MPI_Comm, MPI_Info, MPI_Comm*, MPI_Request*);
using CreateFromGroup = int (*)(MPI_Group, const char*, MPI_Info, MPI_Errhandler, MPI_Comm*);
using CreateFromGroups = int (*)(MPI_Group, int, MPI_Group, int, const char*, MPI_Info, MPI_Errhandler, MPI_Comm*);

}  // namespace muster::record
