// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

// It has too many variables to compile without the optimiser.
contract Crowded {
    // expect: violated Crowded.mix
    function mix(uint8 a, uint8 b, uint8 c, uint8 d, uint8 e, uint8 f, uint8 g, uint8 h, uint8 i, uint8 j, uint8 k, uint8 l)
        external
        pure
    {
        assert(a ^ b ^ c ^ d ^ e ^ f ^ g ^ h ^ i ^ j ^ k ^ l != 9);
    }
}

// It fails, but only after 2^64 calls.
// expect: bounded Patient.step saying "limit":"3"
contract Patient {
    uint256 count;

    function step() external {
        assert(++count < 2 ** 64);
    }
}

// Outsiders pay each other, though no counterexample shows them doing it.
contract Onlooker {
    address constant stranger = address(0x1234567);

    constructor() {
        require(stranger.balance == 0);
    }

    // expect: bounded Onlooker.between
    function between() external view {
        assert(stranger.balance == 0);
    }

    // expect: bounded Onlooker.during
    function during() external {
        uint256 before = stranger.balance;
        (bool done,) = msg.sender.call("");
        assert(!done || stranger.balance == before);
    }
}

// The same, in a contract that a transaction creates.
// expect: bounded|unknown Sapling.age
contract Sapling {
    uint256 rings;

    function age() external {
        assert(++rings < 2 ** 64);
    }
}

contract Nursery {
    function plant() external returns (Sapling) {
        return new Sapling();
    }
}

// Each transaction has blobs of its own, but no counterexample has any.
// expect: bounded Blobs.same
contract Blobs {
    bytes32 immutable first = blobhash(0);

    function same() external view {
        assert(blobhash(0) == first);
    }
}
