/* Private keys on secp256k1, which may be symbolic. */
#pragma once

#include "spec/cheats/call.h"

/* Forge's struct Wallet: the address, the public key and the private key. */
#define WALLET "(address,uint256,uint256,uint256)"

/* False after a refusal or a request. The functions below take valid keys only. */
bool key_is_valid(const struct cheat_call *call, struct word key);
struct word key_address(struct state *state, struct word key);
/* Adds it to those that sign by their address, which it returns. */
struct word key_remember(struct state *state, struct word key);
/* Sets v, r and s. */
void key_sign(struct state *state, struct word key, struct word digest, struct word parts[3]);
