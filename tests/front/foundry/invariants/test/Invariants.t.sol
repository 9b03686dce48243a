// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Vm} from "cheats/Cheats.sol";
import {Coin} from "../src/Coin.sol";

Vm constant cheats = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

struct FuzzSelector {
    address target;
    bytes4[] selectors;
}

function only(address account) pure returns (address[] memory list) {
    list = new address[](1);
    list[0] = account;
}

contract CoinTest {
    Coin coin = new Coin();

    // expect: proved invariant_supplyCoversAHolder saying sum(Coin.balanceOf[*])
    function invariant_supplyCoversAHolder() public view {
        cheats.assertLe(coin.balanceOf(address(0xa11ce)), coin.supply());
    }

    // The test contract may be a sender, as in Forge.
    // expect: violated CoinTest.invariant_nothingIsMinted saying Coin::mint(
    function invariant_nothingIsMinted() public view {
        assert(coin.supply() == 0);
    }
}

contract BarredTest {
    Coin coin = new Coin();

    function excludeSenders() public view returns (address[] memory) {
        return only(address(this));
    }

    // expect: proved BarredTest.invariant_nothingIsMinted
    function invariant_nothingIsMinted() public view {
        assert(coin.supply() == 0);
    }
}

contract Dial {
    uint256 public value;

    function up() external {
        value += 2;
    }

    function set(uint256 value_) external {
        require(msg.sender == address(0xb055));
        value = value_;
    }
}

abstract contract DialTest {
    Dial dial = new Dial();

    function invariant_even() public view {
        assert(dial.value() % 2 == 0);
    }

    function select(bytes4 selector) internal view returns (FuzzSelector[] memory list) {
        list = new FuzzSelector[](1);
        list[0] = FuzzSelector(address(dial), new bytes4[](1));
        list[0].selectors[0] = selector;
    }
}

// expect: violated OpenTest.invariant_even saying set(1)
contract OpenTest is DialTest {}

// expect: proved SelectedTest.invariant_even
contract SelectedTest is DialTest {
    function targetSelectors() public view returns (FuzzSelector[] memory) {
        return select(Dial.up.selector);
    }
}

// expect: proved ExcludedTest.invariant_even
contract ExcludedTest is DialTest {
    function excludeSelectors() public view returns (FuzzSelector[] memory) {
        return select(Dial.set.selector);
    }
}

// expect: proved SendersTest.invariant_even
contract SendersTest is DialTest {
    function targetSenders() public pure returns (address[] memory) {
        return only(address(0xa11ce));
    }
}

contract Handler {
    Dial immutable dial;
    uint256 public since = block.timestamp;

    constructor(Dial dial_) {
        dial = dial_;
    }

    function set(uint128 half, uint32 wait) external {
        cheats.warp(block.timestamp + wait);
        cheats.prank(address(0xb055));
        dial.set(2 * uint256(half));
    }
}

// expect: proved HandlerTest.invariant_even
contract HandlerTest is DialTest {
    Handler handler = new Handler(dial);

    function targetArtifacts() public pure returns (string[] memory list) {
        list = new string[](1);
        list[0] = "Handler";
    }

    // expect: violated invariant_timeStandsStill
    function invariant_timeStandsStill() public view {
        assert(handler.since() == block.timestamp);
    }
}

contract Fragile {
    function poke(uint256 x) external pure {
        assert(x != 1234567);
    }

    function prod(uint256 x) external {
        this.poke(x);
    }
}

contract FragileTest {
    Fragile fragile = new Fragile();

    // expect: violated invariant_noTargetFailsAnAssertion saying prod(1234567)
    function invariant_noTargetFailsAnAssertion() public pure {}
}

contract Kettle {
    uint8 public heat;

    function warm() external {
        if (heat < 3) heat++;
    }
}

contract KettleTest {
    Kettle kettle = new Kettle();

    // expect: proved invariant_neverBoils
    function invariant_neverBoils() public view {
        assert(kettle.heat() <= 3);
    }

    // expect: violated KettleTest.afterInvariant
    function afterInvariant() public view {
        assert(kettle.heat() < 3);
    }
}

contract Hedgehog {
    uint256 spikes = 10;

    function grow(uint8 more) external {
        spikes += more;
    }

    // expect: proved echidna_prickly
    function echidna_prickly() public view returns (bool) {
        return spikes >= 10;
    }

    // expect: violated echidna_small
    function echidna_small() public view returns (bool) {
        return spikes < 600;
    }
}

contract Scribe {
    function write(uint64 x, uint64 y) external {
        require(uint256(x) * 3 + uint256(y) * 5 == 12885229618 && uint256(x) - y == 4294901774);
        cheats.store(address(0xa11ce), 0, bytes32(uint256(1)));
    }
}

contract ScribeTest {
    Scribe scribe = new Scribe();

    // expect: violated invariant_anAccountWithoutCodeIsBlank
    function invariant_anAccountWithoutCodeIsBlank() public view {
        assert(cheats.load(address(0xa11ce), 0) == 0);
    }
}

contract Nest {
    Dial public chick;

    function hatch() external {
        chick = new Dial();
    }
}

contract NestTest {
    Nest nest = new Nest();

    // expect: violated invariant_laterContractsAreLeftAlone saying Dial::
    function invariant_laterContractsAreLeftAlone() public view {
        assert(address(nest.chick()) == address(0) || nest.chick().value() == 0);
    }
}

struct ArtifactSelectors {
    string artifact;
    bytes4[] selectors;
}

// expect: proved OtherArtifactTest.invariant_even
contract OtherArtifactTest is DialTest {
    Kettle kettle = new Kettle();

    function targetArtifactSelectors() public pure returns (ArtifactSelectors[] memory list) {
        list = new ArtifactSelectors[](1);
        list[0] = ArtifactSelectors("test/Invariants.t.sol:Kettle", new bytes4[](1));
        list[0].selectors[0] = Kettle.warm.selector;
    }
}
