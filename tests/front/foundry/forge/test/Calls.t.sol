// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import "./Box.sol";
import "./Vm.sol";

/// Mocked, expected and pranked calls.
contract CallsTest {
    Box box = new Box();
    Box other = new Box();

    function test_longestMockWins() public {
        vm.mockCall(address(box), abi.encodeCall(Box.put, (5)), abi.encode(50));
        vm.mockCall(address(box), Box.put.selector, abi.encode(7));
        assert(box.put(5) == 50 && box.put(6) == 7 && other.put(6) == 6);
        vm.mockCall(address(box), Box.put.selector, abi.encode(8));
        assert(box.put(6) == 8);
        vm.clearMockedCalls();
        assert(box.put(6) == 6);
    }

    function test_mockWithValue() public {
        vm.mockCall(address(box), 3, abi.encodeCall(Box.put, (5)), abi.encode(50));
        vm.mockCall(address(box), abi.encodeCall(Box.put, (5)), abi.encode(7));
        assert(box.put{value: 3}(5) == 50 && box.put(5) == 7);
        assert(address(box).balance == 3);
    }

    function test_mockGivesCode() public {
        vm.mockCall(address(99), Box.put.selector, abi.encode(7));
        assert(address(99).code.length == 1 && Box(address(99)).put(1) == 7);
    }

    function test_lastAnswerStays() public {
        bytes[] memory answers = new bytes[](2);
        (answers[0], answers[1]) = (abi.encode(7), abi.encode(8));
        vm.mockCalls(address(box), "", answers);
        assert(box.put(5) == 7 && box.put(5) == 8 && box.put(5) == 8);
    }

    function test_mockedRevert() public {
        vm.mockCallRevert(address(box), abi.encodeCall(Box.put, (5)), "no");
        vm.expectRevert(bytes("no"));
        box.put(5);
    }

    function test_mockedFunction() public {
        address fussy = address(new Fussy(0));
        vm.mockFunction(fussy, address(box), abi.encodePacked(Box.put.selector));
        Box(fussy).put(5);
        assert(Fussy(fussy).value() == 5 && box.value() == 0);
    }

    function test_expectedAtAnyDepth() public {
        vm.expectCall(address(other), abi.encodeCall(Box.put, (5)));
        box.put(5);
        box.relay(other, 5);
        other.put(5);
    }

    function test_fails_neverCalled() public {
        vm.expectCall(address(other), abi.encodeCall(Box.put, (5)));
        box.put(5);
    }

    function test_fails_expectationsAddUp() public {
        vm.expectCall(address(box), abi.encodeCall(Box.put, (5)));
        vm.expectCall(address(box), abi.encodeCall(Box.put, (5)));
        box.put(5);
    }

    function test_fails_countIsExact() public {
        vm.expectCall(address(box), abi.encodeCall(Box.put, (5)), 1);
        box.put(5);
        box.put(5);
    }

    function test_fails_countIsSetOnce() public {
        vm.expectCall(address(box), "", 0);
        vm.expectCall(address(box), "", 0);
    }

    function test_fails_otherValue() public {
        vm.expectCall(address(box), 3, abi.encodeCall(Box.put, (5)));
        box.put{value: 2}(5);
    }

    function test_mockedCallCounts() public {
        vm.mockCall(address(box), Box.put.selector, abi.encode(7));
        vm.expectCall(address(box), abi.encodeCall(Box.put, (5)), 1);
        box.put(5);
    }

    function test_callers() public {
        vm.startPrank(address(8), address(9));
        (uint8 mode, address sender, address origin) = vm.readCallers();
        assert(mode == 4 && sender == address(8) && origin == address(9));
        vm.stopPrank();
        (mode, sender,) = vm.readCallers();
        assert(mode == 0 && sender == tx.origin);
    }

    function test_fails_delegatingWithoutCode() public {
        vm.prank(address(99), true);
    }

    function test_expectedGas(uint16 more) public {
        uint64 limit = 100_000 + uint64(more);
        vm.expectCall(address(box), 1, limit, "");
        vm.expectCallMinGas(address(other), 0, 1_000_000, "", 1);
        box.put{value: 1, gas: limit}(5);
        other.put{gas: 999_999}(5);
        other.put(5);
    }

    function test_fails_otherGas(uint16 more) public {
        vm.expectCall(address(box), 0, 100_000, "");
        box.put{gas: 100_000 + uint256(more)}(5);
    }

    function test_fails_moreGasThanThereIs() public {
        vm.expectCall(address(box), 0, 1 << 40, "");
        box.put{gas: 1 << 40}(5);
    }

    function test_fails_gasIsCutOnTheWay(uint8) public {
        vm.expectCallMinGas(address(other), 0, 200_000, "", 1);
        box.relay{gas: 200_000}(other, 5);
    }

    function test_expectedCreation() public {
        vm.expectCreate(type(Box).runtimeCode, address(this));
        new Box();
    }

    function test_fails_creationWithoutSalt() public {
        vm.expectCreate2(type(Box).runtimeCode, address(this));
        new Box();
    }

    function test_mockedFunctionNeedsWholeCalldata() public {
        vm.mockFunction(address(box), address(new Fussy(0)), abi.encodePacked(Box.put.selector, uint8(0)));
        assert(box.put(5) == 5);
    }

    function prankInside(address sender) external {
        vm.startPrank(sender);
    }

    function test_prankIsOnlyOfItsContract() public {
        this.prankInside(address(8));
        vm.recordLogs();
        box.relay(other, 5);
        assert(uint256(vm.getRecordedLogs()[0].topics[1]) == uint160(address(box)));
    }

    function test_fails_lastingPrankWithinSingleOne() public {
        vm.prank(address(8));
        this.prankInside(address(9));
    }

    function test_broadcast() public {
        address sender = vm.addr(7);
        vm.startBroadcast(7);
        (Box plain, Box salted) = (new Box(), new Box{salt: 0}());
        plain.put(5);
        assert(plain.maker() == sender && salted.maker() == 0x4e59b44847b379578588920cA78FbF26c0B4956C);
        vm.stopBroadcast();
        assert(vm.getNonce(sender) == 3 && new Box().maker() == address(this));
    }

    function test_fails_broadcastOfView() public {
        vm.broadcast();
        box.value();
    }

    uint256 transient visits;

    function visit() external returns (uint256) {
        return ++visits;
    }

    /// forge-config: default.isolate = true
    function test_isolatedCalls() public {
        visits = 5;
        uint64 nonce = vm.getNonce(address(this));
        assert(this.visit() == 1 && this.visit() == 1 && visits == 5);
        assert(vm.getNonce(address(this)) == nonce + 2);
    }
}
