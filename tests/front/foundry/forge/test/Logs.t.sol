// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "./Box.sol";
import "./Vm.sol";

/// expectEmit and recordLogs.
contract LogsTest {
    Box box = new Box();
    Box other = new Box();

    function test_inOrder() public {
        vm.expectEmit();
        emit Put(address(this), 5);
        vm.expectEmit();
        emit Put(address(this), 6);
        box.putTwice(5, 6);
    }

    function test_fails_outOfOrder() public {
        vm.expectEmit();
        emit Put(address(this), 6);
        vm.expectEmit();
        emit Put(address(this), 5);
        box.putTwice(5, 6);
    }

    function test_fails_otherData() public {
        vm.expectEmit();
        emit Put(address(this), 5);
        box.put(6);
    }

    function test_ignoredData() public {
        vm.expectEmit(true, false, false, false);
        emit Put(address(this), 5);
        box.put(6);
    }

    function test_ignoredTopic() public {
        vm.expectEmit(false, true, true, true);
        emit Put(address(9), 5);
        box.put(5);
    }

    function test_fails_otherEvent() public {
        vm.expectEmit(false, false, false, false);
        emit Other();
        box.put(5);
    }

    function test_fails_otherEmitter() public {
        vm.expectEmit(address(box));
        emit Put(address(box), 5);
        box.relay(other, 5);
    }

    function test_viewsComeBetween() public {
        vm.expectEmit(address(box));
        emit Put(address(this), 5);
        box.value();
        box.put(5);
    }

    function test_fails_onlyTheNextCall() public {
        vm.expectEmit();
        emit Put(address(this), 5);
        box.put(6);
        box.put(5);
    }

    function test_fails_noCall() public {
        vm.expectEmit();
        emit Put(address(this), 5);
    }

    function test_ownLog() public {
        vm.expectEmit();
        emit Put(address(this), 5);
        emit Put(address(this), 5);
    }

    function test_inCreation() public {
        vm.expectEmit();
        emit Put(address(this), 5);
        new Box();
        box.put(5);
    }

    function test_count() public {
        vm.expectEmit(uint64(2));
        emit Put(address(this), 5);
        box.putTwice(5, 5);
    }

    function test_fails_count() public {
        vm.expectEmit(uint64(2));
        emit Put(address(this), 5);
        box.putTwice(5, 6);
    }

    function test_countOfZero() public {
        vm.expectEmit(uint64(0));
        emit Put(address(this), 5);
        box.put(6);
    }

    function test_fails_countOfZero() public {
        vm.expectEmit(uint64(0));
        emit Put(address(this), 5);
        box.put(5);
    }

    function test_anonymous() public {
        vm.expectEmitAnonymous();
        emit Nameless(5);
        box.putTwice(5, 6);
    }

    function test_recorded() public {
        box.put(4);
        vm.recordLogs();
        try box.putTwice(5, 1) {} catch {}
        Log[] memory logs = vm.getRecordedLogs();
        assert(logs.length == 3 && logs[0].topics[0] == Put.selector && logs[1].data.length == 0);
        assert(abi.decode(logs[0].data, (uint256)) == 5 && logs[2].emitter == address(box));
        assert(vm.getRecordedLogs().length == 0);
    }

    function test_logsAsJson() public {
        vm.recordLogs();
        box.put(5);
        assert(vm.parseJsonUint(vm.getRecordedLogsJson(), "[0].data") == 5);
        vm.assertEq(vm.getRecordedLogsJson(), "[]");
    }
}
