// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

contract Named {
    string public name;
    string public symbol;

    constructor(string memory name_, string memory symbol_) {
        name = name_;
        symbol = bytes(symbol_).length == 33 ? name_ : symbol_;
    }
}

contract SlowLengthsTest {
    // expect: violated check_keeps_both_strings
    function check_keeps_both_strings(string memory name, string memory symbol) public {
        Named named = new Named(name, symbol);
        assert(keccak256(bytes(named.name())) == keccak256(bytes(name)));
        assert(keccak256(bytes(named.symbol())) == keccak256(bytes(symbol)));
    }
}
