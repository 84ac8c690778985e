# A game's build in small: it compiles its assets with scenec and links the installed runtime.
#
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=/where/it/is/installed
#     cmake --build build
#     build/drop build/packs/level.spk
cmake_minimum_required(VERSION 3.20)
project(Drop LANGUAGES C)

find_package(Scenepack 1 REQUIRED)

scenepack_add_packs(levels INPUTS assets/level.json DESTINATION packs PRESET draft)
scenepack_add_packs(props INPUTS assets/crate.obj DESTINATION packs PRESET prop)

add_executable(drop drop.c)
target_link_libraries(drop PRIVATE Scenepack::scenepack)
add_dependencies(drop levels props)
