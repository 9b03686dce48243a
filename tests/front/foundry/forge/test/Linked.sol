// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

library Outer {
    function place() external pure returns (address) {
        return Inner.place();
    }
}

library Inner {
    function place() external pure returns (address) {
        return address(Last);
    }
}

library Last {
    function unused() external {}
}

contract Linked {
    function place() external pure returns (address) {
        return Outer.place();
    }
}
