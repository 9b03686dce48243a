// SPDX-License-Identifier: MIT
pragma solidity ^0.5.0;

// Its checks end in INVALID, and all its arithmetic wraps.
contract Old {
    mapping(address => uint256) balances;
    uint256 supply;
    uint8[] items;

    constructor() public {
        balances[msg.sender] = supply = 1000;
    }

    // expect: proved Old.debit saying sum(balances[*])
    function debit(uint256 amount) private {
        assert(balances[msg.sender] <= supply);
        require(amount <= balances[msg.sender]);
    }

    // expect: proved Old.transfer:24:overflow
    // expect: proved Old.transfer:25:overflow
    function transfer(address to, uint256 amount) external {
        debit(amount);
        balances[msg.sender] -= amount;
        balances[to] += amount;
    }

    // expect: violated Old.guess saying the assertion fails
    function guess(uint256 a) external pure {
        assert(a != 77);
    }

    // expect: violated Old.add saying overflows
    function add(uint8 a, uint8 b) external pure returns (uint8) {
        return a + b;
    }

    // expect: violated Old.divide:42:overflow
    // expect: proved Old.divide:42:division
    function divide(int8 a, int8 b) external pure returns (int8) {
        require(b != 0);
        return a / b;
    }

    // expect: violated Old.get saying bounds
    function get(uint256 index) external view returns (uint8) {
        return items[index];
    }

    // expect: violated Old.pop saying empty
    function pop() external {
        items.pop();
    }

    bytes text;

    // expect: violated Old.erase saying empty
    function erase() external {
        text.pop();
    }
}

// A length that wraps lets an index reach any slot.
// expect: violated Codex.look
// expect: violated Codex.retract
// expect: violated Codex.revise
contract Codex {
    uint256 secret;
    uint256[] pages;

    function retract() external {
        pages.length--;
    }

    function revise(uint256 index, uint256 page) external {
        pages[index] = page;
    }

    function look() external view {
        assert(secret == 0);
    }
}
