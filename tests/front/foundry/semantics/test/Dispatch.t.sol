// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {vm} from "cheats/Cheats.sol";

contract Counter {
    uint256 public count;
    address public lastCaller;

    function set(uint256 value) external {
        count = value;
        lastCaller = msg.sender;
    }
}

/// Keeps its admin in slot 0, where `Counter` keeps its count.
contract NaiveProxy {
    address public admin = msg.sender;
    address immutable logic;

    constructor(address logic_) {
        logic = logic_;
    }

    fallback(bytes calldata data) external returns (bytes memory) {
        (bool ok, bytes memory result) = logic.delegatecall(data);
        require(ok);
        return result;
    }
}

/// Keeps its logic's address far from the logic's own variables.
contract SlotProxy {
    bytes32 constant SLOT = bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1);

    constructor(address logic) {
        bytes32 slot = SLOT;
        assembly { sstore(slot, logic) }
    }

    fallback(bytes calldata data) external returns (bytes memory) {
        bytes32 slot = SLOT;
        address logic;
        assembly { logic := sload(slot) }
        (bool ok, bytes memory result) = logic.delegatecall(data);
        require(ok);
        return result;
    }
}

contract ProxyTest {
    Counter logic;
    Counter proxy;
    NaiveProxy naive;

    function setUp() public {
        logic = new Counter();
        proxy = Counter(address(new SlotProxy(address(logic))));
        naive = new NaiveProxy(address(logic));
    }

    // expect: proved check_proxyHoldsTheState
    function check_proxyHoldsTheState(address caller, uint256 value) public {
        vm.prank(caller);
        proxy.set(value);
        assert(proxy.count() == value && proxy.lastCaller() == caller && logic.count() == 0);
    }

    // expect: violated check_naiveProxyKeepsItsAdmin
    function check_naiveProxyKeepsItsAdmin(uint256 value) public {
        Counter(address(naive)).set(value);
        assert(naive.admin() == address(this));
    }
}

/// Has external functions, so it is deployed on its own and linked.
library Tallies {
    struct Tally {
        uint128 total;
        uint128 entries;
    }

    function add(Tally storage tally, uint256 amount) external returns (address) {
        tally.total += uint128(amount);
        tally.entries++;
        return address(this);
    }
}

contract LinkedLibraryTest {
    Tallies.Tally tally;

    // expect: proved check_libraryWritesTheCallersStorage
    function check_libraryWritesTheCallersStorage(uint128 amount) public {
        assert(Tallies.add(tally, amount) == address(this));
        assert(tally.total == amount && tally.entries == 1);
    }

    // expect: violated check_libraryAddsAnyAmount
    function check_libraryAddsAnyAmount(uint256 amount) public {
        Tallies.add(tally, amount);
        assert(tally.total == amount);
    }
}

contract Shop {
    bool public open = true;

    function restock(address supplier) external {
        open = false;
        Supplier(supplier).deliver();
        open = true;
    }

    function buy() external view {
        assert(open);
    }

    function broken(uint256) external pure {
        assert(false);
    }
}

contract Supplier {
    function deliver() external virtual {}
}

contract ShoppingSupplier is Supplier {
    function deliver() external view override {
        Shop(msg.sender).buy();
    }
}

contract DispatchTest {
    Shop shop = new Shop();
    Supplier plain = new Supplier();
    Supplier shopping = new ShoppingSupplier();

    // expect: violated check_anySupplierIsSafe
    function check_anySupplierIsSafe(address supplier) public {
        shop.restock(supplier);
    }

    // expect: violated check_arbitrarySelectorFindsNoAction
    function check_arbitrarySelectorFindsNoAction(bytes4 selector) public {
        (bool ok, bytes memory result) = address(shop).call(abi.encodeWithSelector(selector));
        assert(!ok || result.length > 0);
    }

    // expect: violated check_arbitraryCalldataNeverPanics
    function check_arbitraryCalldataNeverPanics(bytes calldata data) public view {
        (, bytes memory result) = address(shop).staticcall{gas: 200_000}(data);
        assert(result.length != 36);
    }

    // expect: proved check_secondCallKeepsItsSelector
    function check_secondCallKeepsItsSelector(uint256 x, uint256 y, uint256 d) public {
        d = type(uint256).max - d % 4;
        bytes memory first = abi.encodeWithSignature("guarded(uint256,uint256,uint256)", x, y, d);
        (bool a,) = address(this).call(first);
        (bool b,) = address(this).call(abi.encodeWithSignature("wrapping(uint256,uint256,uint256)", x, y, d));
        assert(a == b);
    }

    error Unordered();

    function guarded(uint256 x, uint256 y, uint256 d) public pure {
        if (d + 1 == 0 || x > y) revert Unordered();
    }

    function wrapping(uint256 x, uint256 y, uint256 d) public pure {
        if (d == type(uint256).max || x > y) revert Unordered();
    }
}
