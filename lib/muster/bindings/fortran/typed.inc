! The body of a module that adds one type to the generic routines. It needs ELEMENT, ELEMENT_KIND and WIDTH.
    use muster_elements
    implicit none
    private
    public :: muster_put, muster_read, muster_read_block, muster_read_attribute, muster_attribute

    interface muster_put
        module procedure put_values
    end interface
    interface muster_read
        module procedure read_values
    end interface
    interface muster_read_block
        module procedure read_block
    end interface
    interface muster_read_attribute
        module procedure read_attribute
    end interface
    interface muster_attribute
        module procedure make_attribute
    end interface

contains

    function cells_of(values) result(found)
        ELEMENT, target :: values(..)
        type(cells) :: found
        found%kind = ELEMENT_KIND
        found%width = WIDTH
        allocate (found%shape, source=shape(values, int64))
        if (all(found%shape > 0) .and. found%width > 0) found%address = locate(values, found%strides)
    end function

    subroutine put_values(writer, name, values, start, ghost, stat, errmsg)
        type(muster_writer), intent(in) :: writer
        character(*), intent(in) :: name
        ELEMENT, intent(in), target :: values(..)
        type(*), intent(in), optional :: start(..), ghost(..)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call put_cells(writer, name, cells_of(values), start, ghost, stat, errmsg)
    end subroutine

    subroutine read_values(reader, name, values, start, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        character(*), intent(in) :: name
        ELEMENT, intent(inout), target :: values(..)
        type(*), intent(in), optional :: start(..)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call read_cells(reader, name, cells_of(values), start, stat, errmsg)
    end subroutine

    subroutine read_block(reader, name, index, values, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        character(*), intent(in) :: name
        integer, intent(in) :: index
        ELEMENT, intent(inout), target :: values(..)
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call read_block_cells(reader, name, index, cells_of(values), stat, errmsg)
    end subroutine

    subroutine read_attribute(reader, name, values, variable, stat, errmsg)
        type(muster_reader), intent(in) :: reader
        character(*), intent(in) :: name
        ELEMENT, intent(inout), target :: values(..)
        character(*), intent(in), optional :: variable
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg
        call read_attribute_cells(reader, name, cells_of(values), variable, stat, errmsg)
    end subroutine

    function make_attribute(name, values) result(attribute)
        character(*), intent(in) :: name
        ELEMENT, intent(in), target :: values(..)
        type(muster_attribute) :: attribute
        attribute = attribute_of(name, cells_of(values))
    end function

#undef ELEMENT
#undef ELEMENT_KIND
