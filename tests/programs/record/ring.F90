! Each rank sends 5 messages of 80 bytes to the next, on a communicator in reverse order, and prints a sum of ones.
program ring
#if defined(BINDING_f08)
  use mpi_f08
  implicit none
  type(MPI_Comm) :: reversed
  type(MPI_Request) :: requests(2)
#else
#if defined(BINDING_mpi)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: reversed, requests(2)
#endif
  integer :: rank, ranks, step, error
  double precision :: outgoing(10), incoming(20)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
  call MPI_Comm_rank(reversed, rank, error)
  outgoing = 1
  do step = 1, 5
    call MPI_Irecv(incoming, 20, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, requests(1), error)
    call MPI_Isend(outgoing, 10, MPI_DOUBLE_PRECISION, mod(rank + 1, ranks), 7, reversed, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  end do
  call MPI_Allreduce(MPI_IN_PLACE, incoming, 3, MPI_DOUBLE_PRECISION, MPI_SUM, reversed, error)
  print '(i0)', nint(incoming(1))
  call MPI_Finalize(error)
end program
