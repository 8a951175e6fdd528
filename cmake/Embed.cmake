# Builds text files into a target, as `const Embedded TABLE[]`; see src/base/embedded.h.
function(embed_files target table)
    set(entries "")
    foreach(file IN LISTS ARGN)
        cmake_path(GET file STEM name)
        file(READ ${file} hex HEX)
        string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
        string(APPEND entries "{\"${name}\", (const char[]){${bytes} 0}},\n")
    endforeach()
    file(CONFIGURE OUTPUT ${table}.c
         CONTENT "#include \"base/embedded.h\"\nconst Embedded ${table}[] = {\n${entries}{0}};\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${table}.c)
endfunction()
