// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "./Box.sol";
import "./Vm.sol";

/// expectRevert, assumeNoRevert, and what else ends a test.
contract RevertsTest {
    Box box = new Box();
    Box other = new Box();

    function test_anyRevert() public {
        vm.expectRevert();
        assert(box.put(3) == 0);
    }

    function test_fails_noRevert() public {
        vm.expectRevert();
        box.put(5);
    }

    function test_fails_noCall() public {
        vm.expectRevert();
    }

    function test_selector() public {
        vm.expectRevert(Refused.selector);
        box.put(1);
    }

    function test_fails_selectorIsWhole() public {
        vm.expectRevert(TooLarge.selector);
        box.put(101);
    }

    function test_partial() public {
        vm.expectPartialRevert(TooLarge.selector);
        box.put(101);
    }

    function test_fails_partial() public {
        vm.expectPartialRevert(Refused.selector);
        box.put(101);
    }

    function test_text() public {
        vm.expectRevert(bytes("two"));
        box.put(2);
        vm.expectRevert(abi.encodeWithSignature("Error(string)", "two"));
        box.put(2);
    }

    function test_fails_partOfText() public {
        vm.expectRevert(bytes("tw"));
        box.put(2);
    }

    function test_emptyData() public {
        vm.expectRevert(bytes(""));
        box.put(3);
    }

    function test_fails_emptyData() public {
        vm.expectRevert(bytes(""));
        box.put(1);
    }

    function test_reverter() public {
        vm.expectRevert(Refused.selector, address(other));
        box.relay(other, 1);
    }

    function test_fails_reverterIsInnermost() public {
        vm.expectRevert(address(box));
        box.relay(other, 1);
    }

    function test_count() public {
        vm.expectRevert(Refused.selector, 2);
        box.put(1);
        box.put(1);
        box.put(5);
    }

    function test_fails_count() public {
        vm.expectRevert(uint64(2));
        box.put(1);
        box.put(5);
    }

    function test_countOfZero() public {
        vm.expectRevert(uint64(0));
        box.put(5);
    }

    function test_fails_countOfZero() public {
        vm.expectRevert(uint64(0));
        box.put(1);
    }

    function test_fails_twice() public {
        vm.expectRevert();
        vm.expectRevert();
        box.put(1);
    }

    function test_creation() public {
        vm.expectRevert(Refused.selector);
        assert(address(new Fussy(1)) == address(1));
    }

    function test_lowLevelCall() public {
        vm.expectRevert();
        (bool ok,) = address(box).call(abi.encodeCall(Box.put, (1)));
        assert(ok);
        vm.expectRevert();
        (ok,) = address(box).call(abi.encodeCall(Box.put, (5)));
        assert(!ok);
    }

    function test_fails_ownRevert() public {
        vm.expectRevert();
        revert();
    }

    /// forge-config: default.allow_internal_expect_revert = true
    function test_ownRevertWhereAllowed() public {
        vm.expectRevert();
        revert();
    }

    function test_fails_plainRevert() public {
        require(box.value() == 1);
    }

    function test_assumedCallReturns() public {
        vm.assumeNoRevert();
        box.put(5);
    }

    function test_fails_assumptionLastsOneCall() public {
        vm.assumeNoRevert();
        box.put(5);
        box.put(1);
    }

    function test_fails_otherRevertThanAssumed() public {
        vm.assumeNoRevert(PotentialRevert(address(0), true, abi.encodePacked(TooLarge.selector)));
        box.put(1);
    }

    function test_assertionCanBeCaught() public {
        try vm.assertTrue(false) {} catch {}
    }

    function test_skips() public {
        vm.skip(true);
        revert();
    }

    function test_near() public {
        vm.assertApproxEqAbs(-3, 4, 7);
        vm.assertApproxEqRel(4, 3, 333333333333333333);
        vm.assertApproxEqRel(0, 0, 0);
    }

    function test_fails_absolutelyNear() public {
        vm.assertApproxEqAbs(type(int256).min, type(int256).max, type(uint256).max - 1);
    }

    function test_fails_relativelyNear() public {
        vm.assertApproxEqRel(4, 3, 333333333333333332);
    }

    function test_fails_nearZero() public {
        vm.assertApproxEqRel(1, 0, type(uint256).max);
    }

    function test_fails_nearnessOverflows() public {
        vm.assertApproxEqRel(type(uint256).max, 1, type(uint256).max);
    }

    function makeFussy() external {
        new Fussy(1);
    }

    function test_innerConstructorIsNotTheReverter() public {
        vm.expectRevert(address(this));
        this.makeFussy();
    }
}
