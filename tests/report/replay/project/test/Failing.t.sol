// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "cheats/Cheats.sol";
import "./Base.sol";

contract Box {
    mapping(address => uint256) public held;
    uint256 public level;

    function raise(uint256 by) external {
        require(by < 10);
        level += by;
    }

    function whoAsks(uint256) external view returns (address) {
        return msg.sender;
    }

    function expectSmall(uint256 x) external pure {
        vm.assertLe(x, 1000);
    }
}

contract PlainTest {
    Box box = new Box();

    function check_arguments(address who, string memory text) external view {
        assert(who != address(box) || msg.sender != tx.origin || bytes(text).length != 3);
    }

    function check_caught(uint256 x) external view {
        try box.expectSmall(x) {} catch {}
    }

    function check_gas() external view {
        assert(gasleft() > 100000);
    }

    function proveFail_succeeds(uint256 x) external pure {
        require(x == 5);
    }

    function check_holds(uint8 x) external pure {
        assert(x < 256);
    }
}

contract ValuesTest is Base {
    Box box;
    uint256 first;

    function setUp() external {
        box = new Box();
        first = anyByte();
        vm.setArbitraryStorage(address(box));
    }

    function check_values() external {
        address who = svm.createAddress("who");
        vm.prank(who);
        address seen = box.whoAsks(vm.randomUint());
        bytes memory data = svm.createBytes(2 + first % 2, "data");
        assert(seen != address(77) || first != 9 || anyByte() != 10 || data[1] != 0x55);
    }

    function check_storage(address who) external view {
        assert(box.held(who) != 123 || box.level() != 0);
    }
}

contract SequenceTest {
    Box box;

    function setUp() external {
        box = new Box();
    }

    function targetSelectors() external view returns (Selectors[] memory list) {
        list = new Selectors[](1);
        list[0] = Selectors(address(box), new bytes4[](1));
        list[0].selectors[0] = Box.raise.selector;
    }

    function invariant_low() external view {
        assert(box.level() < 20);
    }
}

contract Die {
    uint256 public sum;

    constructor(uint256 start) {
        sum = start;
    }

    function roll() external {
        sum = 256 * sum + svm.createUint(8, "roll");
    }
}

contract ArbitrarySequenceTest is Base {
    Die die = new Die(anyByte());

    function invariant_values(uint8 mark) external view {
        assert(die.sum() != 0x010203 || anyByte() != 4 || mark != 5);
    }
}

struct Selectors {
    address target;
    bytes4[] selectors;
}
