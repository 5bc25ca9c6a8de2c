# The public API is what the installed headers declare. Its symbols have the version MUSTER_<major>. Those that only
# muster's own programs and modules need are MUSTER_PRIVATE_<release>, so that parts of two releases refuse to mix.

# Installs the headers named, and all that they include. Appends patterns for their symbols to `public_symbols`.
function(muster_install_headers)
  set(waiting ${ARGN})
  while(waiting)
    list(POP_FRONT waiting header)
    if(header IN_LIST public_headers)
      continue()
    endif()
    list(APPEND public_headers ${header})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})

    file(READ ${header} text)
    string(REGEX MATCHALL "#include <muster/[^>]+" includes "${text}")
    list(TRANSFORM includes REPLACE "#include <" "")
    list(APPEND waiting ${includes})

    string(REGEX MATCH "\nnamespace ([a-z:]+)" unused "${text}")
    string(REPLACE :: ";" namespace "${CMAKE_MATCH_1}")
    string(REGEX MATCHALL "(class|struct) MUSTER_API [A-Za-z0-9]+|MUSTER_API [^(;\n]+\\(" declarations "${text}")
    list(TRANSFORM declarations REPLACE "^.*[^A-Za-z0-9_]([A-Za-z0-9_]+)\\(?$" "\\1")
    foreach(name ${declarations})
      set(mangled "")
      foreach(part ${namespace} ${name})
        string(LENGTH ${part} length)
        string(APPEND mangled ${length}${part})
      endforeach()
      # Functions, const members, and the tables of classes.
      string(APPEND public_symbols "    _ZN${mangled}*; _ZNK${mangled}*; _ZT?N${mangled}*;\n")
    endforeach()
  endwhile()
  set(public_headers ${public_headers} PARENT_SCOPE)
  set(public_symbols "${public_symbols}" PARENT_SCOPE)
endfunction()

# Also hides the standard library's templates, which -fvisibility does not. Of two patterns that match, the later wins.
function(muster_limit_exports target)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT [[
MUSTER_PRIVATE_@PROJECT_VERSION@ {
  global: _ZN6muster*; _ZNK6muster*; _ZT?N6muster*;
  local: *;
};
MUSTER_@PROJECT_VERSION_MAJOR@ {
  global:
    muster_*;
@public_symbols@};
]] @ONLY)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
