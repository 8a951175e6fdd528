# libassay, shared and static, and what installs them. Both are made from one object file in which only the names
# that begin with assay_ are global, so internal names cannot collide with a host program's.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_command(
    OUTPUT assay.o
    COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:core> -o assay.o
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=assay_* assay.o
    DEPENDS core
    VERBATIM)
add_custom_target(public_object DEPENDS assay.o)

add_library(assay SHARED assay.o)
add_library(assay_static STATIC assay.o)
foreach(library assay assay_static)
    add_dependencies(${library} public_object)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME assay LINKER_LANGUAGE C)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_link_libraries(${library} PRIVATE ${dependency_files})
endforeach()
set_target_properties(assay PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
# The pool's threads outlive any dlclose.
target_link_options(assay PRIVATE LINKER:--as-needed LINKER:--no-undefined LINKER:-z,nodelete)

list(JOIN dependency_files " " private_libraries)
file(RELATIVE_PATH prefix_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /)
configure_file(cmake/assay.pc.in assay.pc @ONLY)
write_basic_package_version_file(assay-config-version.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS command)
install(TARGETS assay assay_static EXPORT assay)
install(DIRECTORY include/assay TYPE INCLUDE)
install(EXPORT assay NAMESPACE assay:: FILE assay-config.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/assay)
install(FILES ${PROJECT_BINARY_DIR}/assay-config-version.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/assay)
install(FILES ${PROJECT_BINARY_DIR}/assay.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
