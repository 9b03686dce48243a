// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

// Each comment "mutant: A => B" names a change to its own line that lets some assertion fail.

interface Hook {
    function run() external;
    function fee() external view returns (uint256);
}

// expect: proved Bank.withdraw saying sum(credit[*])
contract Bank {
    mapping(address => uint256) credit;

    function deposit() external payable {
        credit[msg.sender] += msg.value;
    }

    function withdraw() external {
        uint256 amount = credit[msg.sender];
        assert(address(this).balance >= amount);
        credit[msg.sender] = 0; // mutant: = 0 => = amount / 2
        (bool paid,) = msg.sender.call{value: amount}("");
        require(paid);
    }
}

// expect: proved Locked.notify saying during untrusted calls: supply == old(supply)
contract Locked {
    uint256 supply = 100;
    bool locked;

    function notify(Hook hook) external {
        require(!locked);
        locked = true; // mutant: true => false
        uint256 before = supply;
        hook.run();
        assert(supply == before);
        locked = false;
    }

    function burn() external {
        require(!locked); // mutant: !locked => true
        supply--;
    }
}

// expect: proved Lender.surplus
contract Lender {
    uint256 deposits;
    bool transient lending;

    function deposit() external payable {
        require(!lending); // mutant: !lending => true
        deposits += msg.value;
    }

    function lend() external {
        require(!lending);
        lending = true;
        uint256 before = address(this).balance;
        (bool lent,) = msg.sender.call{value: before}("");
        require(lent && address(this).balance >= before);
        lending = false;
    }

    function repay() external payable {}

    function surplus() external view {
        require(!lending); // mutant: !lending => true
        assert(address(this).balance >= deposits);
    }
}

// expect: proved Stipend.collect
contract Stipend {
    uint256 tips;

    function tip() external payable {
        tips++;
    }

    function collect(Hook oracle) external {
        uint256 before = tips;
        oracle.fee(); // mutant: fee => run
        payable(msg.sender).transfer(0); // mutant: transfer(0) => call("")
        assert(tips == before);
    }
}

// expect: proved Auction.result saying settled => block.timestamp >= closesAt
contract Auction {
    uint256 immutable closesAt = block.timestamp + 3 days;
    address leader;
    address winner;
    bool settled;

    function bid() external {
        require(block.timestamp < closesAt); // mutant: < => <=
        leader = msg.sender;
    }

    function settle() external {
        require(block.timestamp >= closesAt);
        (settled, winner) = (true, leader);
    }

    function result() external view {
        assert(!settled || winner == leader);
    }
}

// expect: proved Roster.quit saying members[place[k] - 1]
contract Roster {
    address[] members;
    mapping(address => uint256) place;

    function join() external {
        require(place[msg.sender] == 0);
        members.push(msg.sender);
        place[msg.sender] = members.length;
    }

    function quit() external {
        uint256 own = place[msg.sender];
        require(own != 0);
        assert(own <= members.length && members[own - 1] == msg.sender);
        address last = members[members.length - 1];
        members[own - 1] = last;
        place[last] = own; // mutant: = own => = 1
        place[msg.sender] = 0;
        members.pop();
    }
}

// expect: proved Deals.close saying sum(deals[*].isOpen ? deals[*].amount : 0)
contract Deals {
    struct Deal {
        uint128 amount;
        bool isOpen;
    }

    mapping(uint256 => Deal) deals;
    uint256 held;

    function open(uint256 id, uint128 amount) external {
        require(!deals[id].isOpen);
        deals[id] = Deal(amount, true);
        held += amount;
    }

    function close(uint256 id) external {
        require(deals[id].isOpen);
        assert(held >= deals[id].amount);
        held -= deals[id].amount;
        deals[id].isOpen = false; // mutant: false => id == 7
    }
}

// A call of anything may come back to the wallet in its own name.
// expect: proved Wallet.run
contract Wallet {
    uint256 limit = 1;

    function run(address to, bytes calldata data) external {
        (bool done,) = to.call(data);
        require(done);
        assert(limit <= 5);
    }

    function setLimit(uint256 limit_) external {
        require(msg.sender == address(this) && limit_ <= 5); // mutant: <= 5 => <= 6
        limit = limit_;
    }
}

// expect: proved Loop.look
contract Loop {
    mapping(uint256 => uint256) scores;
    uint256 rounds;
    uint256 twice;

    function play(uint256 count) external {
        for (uint256 i = 0; i < count; i++) {
            scores[i] = 1;
            rounds += 1;
        }
        twice += 2 * count; // mutant: 2 * count => 2 * (count % 9)
    }

    function look() external view {
        assert(twice / 2 == rounds);
    }
}

// No template has such factors, so this takes the engines for transition systems.
// expect: proved Tariff.refund saying during untrusted calls:
contract Tariff {
    uint256 adults;
    uint256 children;
    uint256 takings;

    function admit(uint32 count, Hook gate) external {
        adults += count;
        takings += 5 * uint256(count); // mutant: 5 => 4
        gate.run();
        children++;
        takings += 3;
    }

    function refund() external {
        require(adults > 0 && children > 0);
        assert(takings >= 8);
        (adults, children, takings) = (adults - 1, children - 1, takings - 8);
    }
}

// What holds of the later stages is hard to say, but three steps show it.
// expect: proved Pipeline.feed saying by induction over
contract Pipeline {
    uint256 first = 1;
    uint256 second = 2;
    uint256 third = 3;

    function feed(uint256 x) external {
        require((x ^ (x >> 3)) % 11 != 3); // mutant: != 3 => != 2
        assert(third % 11 != 4);
        (first, second, third) = ((x ^ (x >> 3)) + 1, first, second);
    }
}

// expect: proved Grants.decline saying in the loop on line
contract Grants {
    uint256 remaining = 1000;
    mapping(address => uint256) granted;

    function grant(address[] calldata receivers, uint8 amount) external {
        uint256 left = remaining;
        for (uint256 i = 0; i < receivers.length; i++) {
            left -= amount; // mutant: amount => i < 3 ? amount : 0
            granted[receivers[i]] += amount;
        }
        remaining = left;
    }

    function decline() external {
        remaining += granted[msg.sender];
        granted[msg.sender] = 0;
        assert(remaining <= 1000);
    }
}

// expect: proved Wages.audit saying total == sum(wages[:wages.length])
contract Wages {
    uint128[] wages;
    uint256 total;

    function hire(uint128 wage) external {
        wages.push(wage);
        total += wage;
    }

    function audit() external view {
        uint256 sum;
        for (uint256 i = 0; i < wages.length; i++) {
            sum += wages[i]; // mutant: wages[i] => wages[i % 5]
        }
        assert(sum == total);
    }
}

// expect: proved Herald.announce saying version == old(version)
contract Herald {
    uint256 version;
    bool locked;

    function bump() external {
        require(!locked);
        version++;
    }

    function announce(Hook hook, uint256 times) external {
        require(!locked);
        locked = true;
        uint256 before = version;
        for (uint256 i = 0; i < times; i++) {
            hook.run();
            locked = true; // mutant: true => i != 3
        }
        assert(version == before);
        locked = false;
    }
}

// expect: proved Registry.look saying sum(credit[*])
contract Registry {
    mapping(string => address) owners;
    mapping(address => uint256) credit;
    uint256 total;

    function claim(string calldata name) external payable {
        owners[name] = msg.sender;
        credit[msg.sender] += msg.value;
        total += msg.value; // mutant: += => =
    }

    function look() external view {
        assert(credit[msg.sender] <= total);
    }
}

// expect: proved Names.look saying leases[k]
contract Names {
    mapping(string => address) owners;
    mapping(string => uint256) leases;

    function claim(string calldata name, uint8 term) external {
        owners[name] = msg.sender;
        leases[name] = uint256(term) + 1; // mutant: + 1 => + 0
    }

    function look(string calldata name) external view {
        assert(owners[name] == address(0) || leases[name] != 0);
    }
}

// expect: proved Purses.look saying sum(held[*])
contract Purses {
    mapping(bytes => uint256) held;
    uint256 total = 5;

    constructor() {
        held[""] = 5;
    }

    function pay(bytes calldata name) external payable {
        held[name] += msg.value;
        total += msg.value; // mutant: msg.value => name.length == 0 ? 0 : msg.value
    }

    function look(bytes calldata name) external view {
        assert(name.length == 0 || held[""] + held[name] <= total);
    }
}

// expect: proved Step.climb
// expect: proved Stairs/Step.climb
contract Step {
    uint256 height;

    function climb() external {
        require(height != 10);
        assert(++height <= 10);
    }
}

contract Stairs {
    function build() external returns (Step) {
        return new Step();
    }
}

library Doubling {
    function twice(uint128 x) public pure returns (uint256 y) {
        y = 2 * uint256(x);
        assert(y >= x);
    }
}

contract Meter {
    address immutable owner = msg.sender;
    uint256 public reading;

    function advance(uint128 by) external {
        require(msg.sender == owner);
        reading += Doubling.twice(by);
    }
}

// expect: proved Reader.read saying Meter.reading
// expect: proved Reader/Doubling.twice
// expect: proved Meter/Doubling.twice
// expect: proved Reader.unused
contract Reader {
    Meter immutable meter = new Meter();

    function read(uint128 by) external {
        meter.advance(by);
        assert(meter.reading() % 2 == 0); // mutant: % 2 => % 4
    }

    function unused() private pure {
        assert(false);
    }
}

// expect: vacuous Stillborn.constructor
contract Stillborn {
    constructor(uint8 size) {
        assert(size < 256);
        require(size > 255);
    }
}
