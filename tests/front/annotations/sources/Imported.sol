// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

type Tick is int24;
enum Mode { Idle, Busy, On }
enum Level { Low, High }

// Namesakes.sol declares the same names.

/// @notice invariant tick >= 0
/// @notice invariant mode != Mode.On
abstract contract Base {
    Tick tick;
    Mode mode;

    function set(int24 to) external {
        tick = Tick.wrap(to);
        mode = Mode.On;
    }
}
