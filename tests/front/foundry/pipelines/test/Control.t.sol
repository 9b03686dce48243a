// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {vm} from "cheats/Cheats.sol";

contract Logger {
    uint256 count;

    receive() external payable {
        count++;
    }
}

contract ControlTest {
    function(uint256) internal pure returns (uint256) stored;

    // expect: proved check_fortyBranchesJoin
    function check_fortyBranchesJoin(uint40 votes) public pure {
        uint256 ayes;
        for (uint256 i; i < 40; i++) {
            if (votes >> i & 1 == 1) ayes++;
        }
        assert(ayes <= 40);
    }

    // expect: proved check_branchesThatAllocateJoin
    function check_branchesThatAllocateJoin(uint24 flags, uint256 x) public pure {
        uint256[] memory last = new uint256[](1);
        last[0] = x;
        for (uint256 i; i < 24; i++) {
            if (flags >> i & 1 == 1) {
                uint256[] memory next = new uint256[](1);
                next[0] = last[0];
                last = next;
            }
        }
        assert(last[0] == x);
    }

    // expect: proved check_solverFindsTheBound
    function check_solverFindsTheBound(uint256 n) public pure {
        vm.assume(n <= 30);
        uint256 total;
        for (uint256 i; i < n; i++) {
            total += 2;
        }
        assert(total == 2 * n);
    }

    // expect: violated check_deepRoundIsReached
    function check_deepRoundIsReached(uint256 n) public pure {
        for (uint256 i; i < n; i++) {
            assert(i != 50);
        }
    }

    // expect: proved check_recursionEnds
    function check_recursionEnds(uint8 n) public pure {
        vm.assume(n < 12);
        assert(double(n) == 2 * uint256(n));
    }

    // expect: violated check_storedFunctionIsFollowed
    function check_storedFunctionIsFollowed(bool which, uint8 n) public {
        vm.assume(n < 3);
        stored = which ? double : square;
        assert(stored(n) == 2 * uint256(n));
    }

    // expect: proved check_stipendCannotWriteStorage
    function check_stipendCannotWriteStorage(uint8 amount) public {
        assert(!payable(new Logger()).send(amount));
    }

    function double(uint256 n) internal pure returns (uint256) {
        return n == 0 ? 0 : 2 + double(n - 1);
    }

    function square(uint256 n) internal pure returns (uint256) {
        return n * n;
    }
}

contract Mirror {
    fallback(bytes calldata input) external returns (bytes memory) {
        return input;
    }
}

contract JoinTest {
    address mirror = address(new Mirror());

    function isAccepted(bytes calldata input) internal returns (bool) {
        (bool ok, bytes memory output) = mirror.call(input);
        return ok && (output.length == 0 || abi.decode(output, (bool)));
    }

    // expect: proved check_spentReturnDataJoins
    function check_spentReturnDataJoins(uint8 flags, bytes calldata a, bytes calldata b) public {
        for (uint256 i; i < 8; i++) {
            if (flags >> i & 1 == 1) require(isAccepted(i % 2 == 0 ? a : b));
        }
        assert(flags & 0xaa == 0 || b.length == 0 || b[31] == 0x01);
    }

    struct Pair {
        uint128 left;
        uint128 right;
    }

    function swapped(uint256 word) internal pure returns (uint256) {
        Pair memory pair = Pair(uint128(word >> 128), uint128(word));
        return uint256(pair.right) << 128 | pair.left;
    }

    // expect: proved check_branchesThatLeaveGarbageJoin
    function check_branchesThatLeaveGarbageJoin(uint40 flags, uint256 x) public pure {
        Pair memory kept = Pair(1, 2);
        bytes32 before = keccak256(abi.encodePacked(uint16(7), x));
        for (uint256 i; i < 40; i++) {
            if (flags >> i & 1 == 1) x = swapped(swapped(x));
        }
        assert(kept.right == 2 && keccak256(abi.encodePacked(uint16(7), x)) == before);
    }

    // expect: proved check_aNumberThatEqualsALabelIsJoined
    function check_aNumberThatEqualsALabelIsJoined(uint256 flags) public pure {
        function(uint256) internal pure returns (uint256) label = swapped;
        uint256 value;
        assembly {
            value := label
        }
        uint256 ones;
        for (uint256 i; i < 256; i++) {
            if (flags >> i & 1 == 1) {
                value = 1 << 40;
                ones ^= 1 << i;
            }
        }
        assert(ones == flags && (value == 1 << 40) == (flags != 0));
    }

    // expect: violated check_garbageStaysVisible
    function check_garbageStaysVisible(bool first, bool second, uint256 x) public pure {
        Pair memory kept = Pair(1, 2);
        if (first) swapped(x);
        if (second) swapped(~x);
        uint256 allocated;
        uint256 last;
        assembly {
            allocated := sub(mload(0x40), kept)
            last := mload(sub(mload(0x40), 32))
        }
        assert(allocated != 128 || last != 77);
    }
}
