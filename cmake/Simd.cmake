# Compiles each *.simd.c once for every instruction set; see src/base/simd.h.
set(simd_levels portable)
set(simd_flags_portable -DSIMD_BYTES=16)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND simd_levels avx2 avx512)
    set(simd_flags_avx2 -DSIMD_BYTES=32 -march=x86-64-v3)
    set(simd_flags_avx512 -DSIMD_BYTES=64 -march=x86-64-v4 -mprefer-vector-width=512)

    # So that the 64-byte loops are tested on any machine, a test build on one without AVX-512 has the compiler
    # lower them to narrower instructions.
    if(ASSAY_TESTS)
        file(STRINGS /proc/cpuinfo host_has_avx512 REGEX "avx512bw" LIMIT_COUNT 1)
        if(NOT host_has_avx512)
            set(simd_flags_avx512 -DSIMD_BYTES=64 -march=x86-64-v3)
            add_compile_definitions(SIMD_WIDEST_IS_LOWERED)
        endif()
    endif()
endif()

function(add_simd_sources target)
    foreach(level IN LISTS simd_levels)
        add_library(${target}_${level} OBJECT ${ARGN})
        target_include_directories(${target}_${level} PRIVATE src)
        target_link_libraries(${target}_${level} PRIVATE dependencies)
        target_compile_options(${target}_${level} PRIVATE ${simd_flags_${level}} -DSIMD_SUFFIX=${level})
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${level}>)
    endforeach()
endfunction()
