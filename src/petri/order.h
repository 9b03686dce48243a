/* Orders of the places for decision diagrams, which stay small when the places of each transition
 * lie close together. */
#pragma once

#include "petri/net.h"

/* The position of each place. Free with g_free. */
uint32_t *place_order(const struct net *net);
