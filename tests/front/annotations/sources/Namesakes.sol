// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Base, Level as Floor} from "./Imported.sol";

type Tick is uint24;
enum Mode { Off, On }

// The annotations of its base mean the base's own Tick and Mode.
// expect: violated Heir:13:invariant
// expect: violated Heir:10:invariant
// expect: violated Heir:11:invariant
/// @notice invariant level != Floor.High
contract Heir is Base {
    Floor level;

    function rise() external {
        level = Floor.High;
    }
}
