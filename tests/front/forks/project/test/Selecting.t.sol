// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import "./Node.sol";

contract Note {}

/// Forge passes each of these too.
contract SelectingTest {
    // expect: proved test_pinned
    function test_pinned() external {
        forks.createSelectFork("local", 0);
        assert(block.number == 0 && READER.code.length == 0);
        forks.rollFork(2);
        assert(block.number == 2 && read(5) == 42);
    }

    // expect: proved test_apart
    function test_apart() external {
        Note early = new Note();
        uint256 first = forks.createSelectFork("local");
        uint256 second = forks.createFork(forks.rpcUrl("local"));
        (Note lost, Note kept) = (new Note(), new Note());
        forks.makePersistent(address(kept));
        vm.store(READER, bytes32(uint256(5)), bytes32(uint256(1)));
        vm.warp(9);
        forks.selectFork(second);
        assert(read(5) == 42 && block.timestamp != 9 && forks.activeFork() == second);
        assert(address(lost).code.length == 0 && address(kept).code.length > 0);
        assert(address(early).code.length > 0 && forks.isPersistent(address(this)));
        forks.selectFork(first);
        assert(read(5) == 1 && block.timestamp == 9 && address(lost).code.length > 0);
    }
}

contract SecretTest {
    // expect: violated check_showsNoKey
    function check_showsNoKey(uint256 x, uint256 fee) external {
        forks.createSelectFork(forks.rpcUrl("local"));
        assert(x != read(5) || fee != block.blobbasefee);
    }
}

contract Copier {
    uint256 public copied;

    function copy() external {
        copied += read(5);
    }
}

contract SequenceOnForkTest {
    Copier copier;

    function setUp() external {
        forks.createSelectFork("local");
        copier = new Copier();
    }

    // expect: violated invariant_small
    function invariant_small() external view {
        assert(copier.copied() != 84);
    }
}
