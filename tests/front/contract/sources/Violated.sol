// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

interface Feed {
    function price() external view returns (uint256);
}

// expect: violated Gifted.look saying forces in 1 wei
contract Gifted {
    function look() external view {
        assert(address(this).balance == 0);
    }
}

// expect: violated Late.look saying block.timestamp = 1800086401
contract Late {
    uint256 immutable start = block.timestamp;

    function look() external view {
        assert(block.timestamp <= start + 1 days);
    }
}

// The attacker has to answer two like calls differently, with no way to store anything.
// expect: violated TwoFaced.look saying attacker1::price()
contract TwoFaced {
    function look(Feed feed) external view {
        assert(feed.price() == feed.price());
    }
}

// expect: violated Accomplice.pay saying attacker2
contract Accomplice {
    address payee;
    bool interfered;

    function pay() external {
        payee = msg.sender;
        (bool done,) = msg.sender.call("");
        require(done);
        payee = address(0);
        assert(!interfered);
    }

    function interfere() external {
        interfered = payee != address(0) && payee != msg.sender;
    }
}

// expect: violated Signal.pay
contract Signal {
    bool transient raised;

    function pay() external {
        raised = false;
        payable(msg.sender).transfer(0);
        assert(!raised);
    }

    fallback() external {
        raised = true;
    }
}

// expect: violated Host.look saying [delegatecall]
contract Host {
    uint256 version;

    function upgrade(address guest) external {
        (bool done,) = guest.delegatecall("");
        require(done);
    }

    function look() external view {
        assert(version == 0);
    }
}

// expect: violated Padded.look
contract Padded {
    function look(uint256) external pure {
        assert(msg.data.length == 36);
    }
}

// expect: violated Overreach.look
contract Overreach {
    uint256 guard;
    uint256[] items;

    function put(uint256 index) external {
        items.push();
        assembly {
            mstore(0, items.slot)
            sstore(add(keccak256(0, 32), index), 1)
        }
    }

    function look() external view {
        assert(guard == 0);
    }
}

// No fuzzer would guess this.
// expect: violated Riddle.answer saying answer(4294967311, 65537)
contract Riddle {
    uint256 asked;

    function ask() external {
        asked++;
    }

    function answer(uint64 x, uint64 y) external view {
        require(asked == 3 && uint256(x) * 3 + uint256(y) * 5 == 12885229618 && uint256(x) - y == 4294901774);
        assert(false);
    }
}

// expect: violated Picky.constructor saying new Picky(77)
contract Picky {
    constructor(uint256 size) {
        assert(size != 77);
    }
}

// A callee's panic is not this assertion's.
// expect: proved Relay.pass
contract Relay {
    function pass(Feed feed) external view {
        uint256 price = feed.price();
        assert(price / 2 <= price);
    }
}

// expect: violated Offspring.poke
// expect: violated Parent/Offspring.poke
contract Offspring {
    function poke(uint256 x) external pure {
        assert(x != 5);
    }
}

contract Parent {
    function beget() external {
        new Offspring();
    }
}

// What the constructor has checked of an immutable holds only once it has succeeded.
// expect: violated Sealed.constructor
contract Sealed {
    uint256 public immutable size;

    constructor(uint256 size_) {
        size = size_;
        assert(size_ != 77);
    }
}

// expect: violated Funder.fund
contract Funder {
    function fund(address payable payee) external payable {
        require(payee != address(0));
        bytes32 before = payee.codehash;
        payee.transfer(msg.value);
        assert(payee.codehash == before);
    }
}

// expect: violated Located.at
contract Located {
    function at(bytes calldata data) external pure {
        uint256 offset;
        assembly {
            offset := data.offset
        }
        assert(offset == 0x44);
    }
}

// No layout covers a namespace, where an empty key looks like an array.
// expect: violated Nameless.blank
// expect: violated Nameless.word
contract Nameless {
    struct Names {
        mapping(bytes => bool) taken;
    }

    struct Space {
        Names first;
        Names[] more;
    }

    function space() private pure returns (Space storage own) {
        assembly {
            own.slot := 0x100
        }
    }

    constructor() {
        space().more.push();
    }

    // No sample has a name taken, which would refute the wrong invariant.
    function take(bytes calldata name, uint256 pin) external {
        require(pin ^ (pin >> 1) == 0x5eed5eed5eed5eed);
        space().first.taken[name] = space().more[0].taken[name] = true;
    }

    function blank() external view {
        assert(!space().first.taken[""]);
    }

    function word() external view {
        assert(!space().more[0].taken[abi.encode(0)]);
    }
}

// expect: violated Scribble.look
contract Scribble {
    uint256 notALength = 2 ** 200;
    bool flag;

    function write(uint256 index) external {
        assembly {
            mstore(0, notALength.slot)
            sstore(add(keccak256(0, 32), index), 1)
        }
    }

    function look() external view {
        assert(!flag);
    }
}

// expect: violated Endless.look
contract Endless {
    uint256[] items;

    constructor(uint256 length) {
        assembly {
            sstore(items.slot, length)
        }
    }

    function look() external view {
        assert(items.length < 2 ** 100);
    }
}

// Its assertion holds in its own account, and not in a proxy's.
// expect: proved|violated Logic.direct
contract Logic {
    address immutable self = address(this);

    function direct() external view {
        assert(address(this) == self);
    }
}

contract Proxy {
    address logic;

    constructor(address logic_) {
        logic = logic_;
    }

    fallback() external {
        (bool done,) = logic.delegatecall(msg.data);
        require(done);
    }
}

// expect: violated Foundry/Logic.direct
contract Foundry {
    address immutable logic = address(new Logic());

    function make() external {
        new Proxy(logic);
    }
}

// expect: violated Upgradable/Logic.direct
contract Upgradable is Proxy(address(new Logic())) {
    function upgrade(address logic_) external {
        logic = logic_;
    }
}
