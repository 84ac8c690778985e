/* Scenepack's runtime: maps a pack, then culls, lights and collides straight from the mapping.
 *
 * What holds for every function:
 * - Nothing allocates, prints or keeps hidden state. What changes lives in memory that you
 *   provide, sized by a `*_size` call and aligned to 8, as malloc's is. Memory that is NULL, too
 *   small or misaligned is SP_ERR_ARGUMENT. There is nothing to release but the memory itself.
 * - In place of SP_ERR_ARGUMENT, the calls of a world give a status that names the argument.
 * - Results come last, through pointers. A list is an array, its `capacity` and a `count`; after
 *   SP_ERR_FULL, `count` is the capacity that is needed.
 * - A pointer may be NULL only where a comment says so, and a state or options always may.
 * - Any number of threads may share a pack, and any number of packs may be open.
 * - No bytes make a call read out of range or hang. In a damaged pack a query gives a wrong answer
 *   or SP_ERR_CORRUPT; sp_pack_verify finds damage beforehand.
 * - Lengths are metres, Y is up, angles are degrees and colours are linear. Positions are relative
 *   to sp_pack_info.origin, which is zero unless the scene lies far out.
 * - Start an options struct from its `*_defaults` call, which sets its `size`; a smaller `size` is
 *   SP_ERR_ARGUMENT. Fields called `reserved`, and flags without a name, are zero and are not
 *   checked. Later releases may give them meanings, in which zero stands for today's behaviour.
 * - Pointers in a call's results lead into the pack and live as long as its bytes do. */
#ifndef SCENEPACK_H
#define SCENEPACK_H

#include "scenepack/base.h"
#include "scenepack/character.h"
#include "scenepack/collide.h"
#include "scenepack/cull.h"
#include "scenepack/effects.h"
#include "scenepack/geometry.h"
#include "scenepack/light.h"
#include "scenepack/lighting.h"
#include "scenepack/lod.h"
#include "scenepack/material.h"
#include "scenepack/nodes.h"
#include "scenepack/pack.h"
#include "scenepack/reflection.h"
#include "scenepack/shadows.h"
#include "scenepack/spatial.h"
#include "scenepack/state.h"
#include "scenepack/terrain.h"
#include "scenepack/tiles.h"
#include "scenepack/transform.h"
#include "scenepack/trigger.h"
#include "scenepack/vis.h"
#include "scenepack/world.h"

#endif
