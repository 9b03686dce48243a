// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {vm} from "cheats/Cheats.sol";

interface MoreCheats {
    function expectRevert(bytes calldata reason) external;
    function expectEmit() external;
    function expectCall(address callee, bytes calldata data, uint64 count) external;
    function assumeNoRevert() external;
    function mockCall(address callee, bytes calldata data, bytes calldata answer) external;
    function sign(uint256 key, bytes32 digest) external returns (uint8, bytes32, bytes32);
    function record() external;
    function accesses(address account) external returns (bytes32[] memory, bytes32[] memory);
    function computeCreateAddress(address creator, uint256 nonce) external returns (address);
    function toString(uint256 value) external returns (string memory);
    function ffi(string[] calldata command) external returns (bytes memory);
    function readFile(string calldata path) external returns (string memory);
    function freshUInt(uint8 size) external returns (uint256);
    function createCalldata(address target) external returns (bytes memory);
    function snapshotGasLastCall(string calldata name) external returns (uint256);
    function pauseGasMetering() external;
    function snapshotStorage(address account) external returns (uint256);
}

contract Jar {
    event Noted(bytes note);

    mapping(address => uint256) public held;
    bool public cracked;

    function put(uint256 amount) external {
        require(amount < 100, "too much");
        held[msg.sender] = amount;
    }

    function note(bytes calldata text) external {
        emit Noted(text.length == 70 ? text[1:] : text);
    }

    function refuse(bytes memory reason) external pure {
        assembly {
            revert(add(reason, 32), mload(reason))
        }
    }

    fallback() external {
        cracked = msg.data.length == 77;
    }
}

/// On symbolic values. The project beside this one compares concrete ones with Forge.
contract ExpectationTest {
    MoreCheats constant cheats = MoreCheats(address(vm));
    Jar jar = new Jar();

    // expect: proved check_reasonIsItsText
    function check_reasonIsItsText(uint256 amount) public {
        vm.assume(amount >= 100);
        cheats.expectRevert("too much");
        jar.put(amount);
    }

    // expect: violated check_oneAmountDoesNotRevert saying did not revert
    function check_oneAmountDoesNotRevert(uint256 amount) public {
        vm.assume(amount >= 99);
        cheats.expectRevert("too much");
        jar.put(amount);
    }

    // expect: proved check_anyReasonMatchesItself
    function check_anyReasonMatchesItself(bytes4 selector, uint256 detail) public {
        cheats.expectRevert(abi.encodePacked(selector, detail));
        jar.refuse(abi.encodePacked(selector, detail));
    }

    // expect: violated check_logsOfAnyLength saying expected log
    function check_logsOfAnyLength(bytes calldata text) public {
        cheats.expectEmit();
        emit Jar.Noted(text);
        jar.note(text);
    }

    // expect: violated check_callsAreCounted saying as often
    function check_callsAreCounted(uint8 other) public {
        cheats.expectCall(address(jar), abi.encodeCall(Jar.put, (7)), 1);
        jar.put(7);
        jar.put(other);
    }

    // expect: proved check_assumedRevertIsDiscarded
    function check_assumedRevertIsDiscarded(uint256 amount) public {
        cheats.assumeNoRevert();
        (bool ok,) = address(jar).call(abi.encodeCall(Jar.put, (amount)));
        assert(ok && amount < 100);
    }

    // expect: proved check_mockOfSomeArguments
    function check_mockOfSomeArguments(address mocked, address asked) public {
        cheats.mockCall(address(jar), abi.encodeCall(jar.held, (mocked)), abi.encode(5));
        assert(jar.held(asked) == (asked == mocked ? 5 : 0));
    }

    // expect: proved check_recordedSlotIsTheEntry
    function check_recordedSlotIsTheEntry(address who, uint256 amount) public {
        cheats.record();
        jar.held(who);
        (bytes32[] memory reads,) = cheats.accesses(address(jar));
        vm.store(address(jar), reads[0], bytes32(amount));
        assert(jar.held(who) == amount);
    }

    // expect: proved check_anyKeySigns
    function check_anyKeySigns(uint256 key, bytes32 digest) public {
        (uint8 v, bytes32 r, bytes32 s) = cheats.sign(key, digest);
        assert(ecrecover(digest, v, r, s) == vm.addr(key));
    }

    // expect: proved check_signatureFitsOneMessage
    function check_signatureFitsOneMessage(uint256 key, uint256 nonce, uint256 other) public {
        (uint8 v, bytes32 r, bytes32 s) = cheats.sign(key, keccak256(abi.encode(nonce)));
        assert(ecrecover(keccak256(abi.encode(other)), v, r, s) != vm.addr(key) || other == nonce);
    }

    // expect: violated check_digestsWrapAtTheOrder
    function check_digestsWrapAtTheOrder(bytes32 digest, bytes32 other) public {
        (uint8 v, bytes32 r, bytes32 s) = cheats.sign(7, digest);
        assert(ecrecover(other, v, r, s) != vm.addr(7) || other == digest);
    }

    // expect: proved check_fieldAtAnyOffset
    function check_fieldAtAnyOffset(uint256 word, uint32 field, uint8 offset) public pure {
        uint256 shift = 8 * uint256(offset % 29);
        word = word & ~(0xffffffff << shift) | uint256(field) << shift;
        assert(uint32(word >> shift) == field);
    }

    // expect: violated check_fieldPastTheEnd
    function check_fieldPastTheEnd(uint256 word, uint32 field, uint8 offset) public pure {
        uint256 shift = 8 * uint256(offset % 30);
        word = word & ~(0xffffffff << shift) | uint256(field) << shift;
        assert(uint32(word >> shift) == field);
    }

    // expect: violated check_createAddressOfAnyNonce
    function check_createAddressOfAnyNonce(uint64 nonce) public {
        assert(cheats.computeCreateAddress(address(this), nonce) != address(jar));
    }

    // expect: proved check_someGasIsLeft
    function check_someGasIsLeft() public view {
        assert(gasleft() > 0);
    }

    // expect: proved check_symbolicMessage
    function check_symbolicMessage(uint8 x) public {
        vm.assertTrue(x < 256, cheats.toString(x));
    }

    // expect: proved check_freshValuesCountBytes
    function check_freshValuesCountBytes() public {
        assert(cheats.freshUInt(2) < 1 << 16);
    }

    // expect: violated check_calldataReachesTheFallback
    function check_calldataReachesTheFallback() public {
        (bool ok,) = address(jar).call(cheats.createCalldata(address(jar)));
        assert(!ok || !jar.cracked());
    }

    // expect: proved check_storageSnapshotsCompareContents
    function check_storageSnapshotsCompareContents(uint8 amount) public {
        uint256 before = cheats.snapshotStorage(address(jar));
        jar.put(amount);
        assert((cheats.snapshotStorage(address(jar)) == before) == (amount == 0));
    }

    // expect: violated check_calleeMayBeTheCheatcodesByChoice
    function check_calleeMayBeTheCheatcodesByChoice(bool cheat) public {
        (bool ok,) = (cheat ? address(vm) : address(99)).call(abi.encodeCall(vm.warp, (9)));
        assert(ok && block.timestamp == 1);
    }

    // expect: unknown check_programsAreOff saying --ffi
    function check_programsAreOff() public {
        cheats.ffi(new string[](1));
    }

    // expect: unknown check_filesAreOff saying fs_permissions
    function check_filesAreOff() public {
        cheats.readFile("out/../foundry.toml");
    }
}

contract OwnStorageTest {
    bool public failed;

    // expect: proved check_arbitraryStorageIsNoFailure
    function check_arbitraryStorageIsNoFailure() public {
        vm.setArbitraryStorage(address(this));
    }
}

/// Forge passes each of these, by amounts of gas that assay does not know.
contract MeasuredGasTest {
    MoreCheats constant cheats = MoreCheats(address(vm));

    // expect: unknown check_amountIsNotInvented
    function check_amountIsNotInvented() public {
        new Jar().cracked();
        uint256 used = cheats.snapshotGasLastCall("read");
        assert(used > 0 && used < 100_000);
    }

    // expect: unknown check_amountIsNotAssumed
    function check_amountIsNotAssumed() public {
        new Jar().cracked();
        vm.assume(cheats.snapshotGasLastCall("read") == 0);
        assert(false);
    }

    // expect: unknown check_pausedGasIsNotCounted
    function check_pausedGasIsNotCounted() public {
        cheats.pauseGasMetering();
        uint256 before = gasleft();
        assert(gasleft() == before);
    }
}
