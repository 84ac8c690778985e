# The runtime alone, for add_subdirectory and FetchContent. It defines Scenepack::scenepack.
# The tools and the renderer are built with make.
cmake_minimum_required(VERSION 3.20)

file(STRINGS runtime/include/scenepack/base.h version REGEX "^#define SP_VERSION ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Scenepack VERSION ${version} LANGUAGES C)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS runtime/core/*.c)
add_library(scenepack ${sources})
add_library(Scenepack::scenepack ALIAS scenepack)
target_include_directories(scenepack PUBLIC runtime/include PRIVATE .)
set_target_properties(scenepack PROPERTIES
    C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON SOVERSION ${PROJECT_VERSION_MAJOR})

# Rays are watertight, and the same on every processor, only under plain IEEE arithmetic. These
# come after the parent's flags, so they undo any fast maths there.
if(MSVC)
    target_compile_options(scenepack PRIVATE /fp:precise
        $<$<C_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
else()
    target_compile_options(scenepack PRIVATE -fno-fast-math -ffp-contract=off -fno-math-errno)
    target_link_libraries(scenepack PRIVATE m)
endif()
if(WIN32 AND BUILD_SHARED_LIBS)
    target_compile_definitions(scenepack PRIVATE "SP_API=__declspec(dllexport)")
endif()
