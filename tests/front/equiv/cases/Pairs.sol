// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;


contract Average {
    function average(uint256 a, uint256 b) external pure returns (uint256) {
        return a / 2 + b / 2 + (a % 2 + b % 2) / 2;
    }
}

contract AverageRewritten {
    function average(uint256 a, uint256 b) external pure returns (uint256 result) {
        assembly {
            result := add(and(a, b), shr(1, xor(a, b)))
        }
    }
}


contract Series {
    function sumTo(uint32 n) external pure returns (uint256 total) {
        for (uint256 i = 1; i <= n; i++) {
            total += i;
        }
    }
}

contract SeriesRewritten {
    function sumTo(uint32 n) external pure returns (uint256) {
        return uint256(n) * (uint256(n) + 1) / 2;
    }
}


contract Digits {
    function log10(uint64 x) external pure returns (uint256 result) {
        while (x >= 10) {
            x /= 10;
            result++;
        }
    }
}

contract DigitsRewritten {
    function log10(uint64 x) external pure returns (uint256 result) {
        if (x > 1e16) (x, result) = (x / 1e16, result + 16);
        if (x >= 1e8) (x, result) = (x / 1e8, result + 8);
        if (x >= 1e4) (x, result) = (x / 1e4, result + 4);
        if (x >= 1e2) (x, result) = (x / 1e2, result + 2);
        if (x >= 10) result++;
    }
}


contract Ledger {
    mapping(address => uint256) private credit;

    event Moved(address indexed from, address indexed to, uint256 amount);

    error Short(uint256 held, uint256 wanted);

    function move(address to, uint256 amount) external returns (bool) {
        if (credit[msg.sender] < amount) revert Short(credit[msg.sender], amount);
        unchecked {
            credit[msg.sender] -= amount;
            credit[to] += amount;
        }
        emit Moved(msg.sender, to, amount);
        return true;
    }
}

contract LedgerRewritten {
    function move(address to, uint256 amount) external returns (bool) {
        bytes32 moved = keccak256("Moved(address,address,uint256)");
        bytes4 short = bytes4(keccak256("Short(uint256,uint256)"));
        assembly {
            mstore(0x20, 0)
            mstore(0x00, caller())
            let fromSlot := keccak256(0x00, 0x40)
            let held := sload(fromSlot)
            if gt(amount, held) {
                mstore(0x00, short)
                mstore(0x04, held)
                mstore(0x24, amount)
                revert(0x00, 0x44)
            }
            mstore(0x00, to)
            let toSlot := keccak256(0x00, 0x40)
            sstore(fromSlot, sub(held, amount))
            sstore(toSlot, add(sload(toSlot), amount))
            mstore(0x00, amount)
            log3(0x00, 0x20, moved, caller(), to)
            mstore(0x00, 1)
            return(0x00, 0x20)
        }
    }
}

contract LedgerEarlyLoad {
    function move(address to, uint256 amount) external returns (bool) {
        bytes32 moved = keccak256("Moved(address,address,uint256)");
        bytes4 short = bytes4(keccak256("Short(uint256,uint256)"));
        assembly {
            mstore(0x20, 0)
            mstore(0x00, caller())
            let fromSlot := keccak256(0x00, 0x40)
            let held := sload(fromSlot)
            if gt(amount, held) {
                mstore(0x00, short)
                mstore(0x04, held)
                mstore(0x24, amount)
                revert(0x00, 0x44)
            }
            mstore(0x00, to)
            let toSlot := keccak256(0x00, 0x40)
            let raised := add(sload(toSlot), amount)
            sstore(fromSlot, sub(held, amount))
            sstore(toSlot, raised)
            mstore(0x00, amount)
            log3(0x00, 0x20, moved, caller(), to)
            mstore(0x00, 1)
            return(0x00, 0x20)
        }
    }
}

contract LedgerOriginLogged {
    function move(address to, uint256 amount) external returns (bool) {
        bytes32 moved = keccak256("Moved(address,address,uint256)");
        bytes4 short = bytes4(keccak256("Short(uint256,uint256)"));
        assembly {
            mstore(0x20, 0)
            mstore(0x00, caller())
            let fromSlot := keccak256(0x00, 0x40)
            let held := sload(fromSlot)
            if gt(amount, held) {
                mstore(0x00, short)
                mstore(0x04, held)
                mstore(0x24, amount)
                revert(0x00, 0x44)
            }
            mstore(0x00, to)
            let toSlot := keccak256(0x00, 0x40)
            sstore(fromSlot, sub(held, amount))
            sstore(toSlot, add(sload(toSlot), amount))
            mstore(0x00, amount)
            log3(0x00, 0x20, moved, origin(), to)
            mstore(0x00, 1)
            return(0x00, 0x20)
        }
    }
}

contract LedgerShortError {
    function move(address to, uint256 amount) external returns (bool) {
        bytes32 moved = keccak256("Moved(address,address,uint256)");
        bytes4 short = bytes4(keccak256("Short(uint256,uint256)"));
        assembly {
            mstore(0x20, 0)
            mstore(0x00, caller())
            let fromSlot := keccak256(0x00, 0x40)
            let held := sload(fromSlot)
            if gt(amount, held) {
                mstore(0x00, short)
                mstore(0x04, held)
                mstore(0x24, amount)
                revert(0x00, 0x40)
            }
            mstore(0x00, to)
            let toSlot := keccak256(0x00, 0x40)
            sstore(fromSlot, sub(held, amount))
            sstore(toSlot, add(sload(toSlot), amount))
            mstore(0x00, amount)
            log3(0x00, 0x20, moved, caller(), to)
            mstore(0x00, 1)
            return(0x00, 0x20)
        }
    }
}


contract Packed {
    uint96 private low;
    uint96 private high;
    uint32 private stamp;

    function update(uint96 low_, uint96 high_) external {
        low = low_;
        high = high_;
        stamp = uint32(block.timestamp);
    }
}

contract PackedRewritten {
    function update(uint96 low, uint96 high) external {
        assembly {
            let fields := or(or(low, shl(96, high)), shl(192, and(timestamp(), 0xffffffff)))
            sstore(0, or(fields, shl(224, shr(224, sload(0)))))
        }
    }
}

contract PackedBlindStore {
    function update(uint96 low, uint96 high) external {
        assembly {
            let fields := or(or(low, shl(96, high)), shl(192, and(timestamp(), 0xffffffff)))
            sstore(0, fields)
        }
    }
}


interface Sink {
    function credit(address payer, uint256 invoice) external payable;
}

contract Forwarder {
    function forward(Sink sink, uint256 invoice) external payable {
        sink.credit{value: msg.value - msg.value / 100}(msg.sender, invoice);
    }
}

contract ForwarderRewritten {
    function forward(Sink sink, uint256 invoice) external payable {
        bytes4 selector = Sink.credit.selector;
        assembly {
            if iszero(extcodesize(sink)) { revert(0, 0) }
            let data := mload(0x40)
            mstore(data, selector)
            mstore(add(data, 0x04), caller())
            mstore(add(data, 0x24), invoice)
            let net := sub(callvalue(), div(callvalue(), 100))
            if iszero(call(gas(), sink, net, data, 0x44, 0, 0)) {
                returndatacopy(0, 0, returndatasize())
                revert(0, returndatasize())
            }
        }
    }
}

contract ForwarderRounding {
    function forward(Sink sink, uint256 invoice) external payable {
        bytes4 selector = Sink.credit.selector;
        assembly {
            if iszero(extcodesize(sink)) { revert(0, 0) }
            let data := mload(0x40)
            mstore(data, selector)
            mstore(add(data, 0x04), caller())
            mstore(add(data, 0x24), invoice)
            let net := div(mul(callvalue(), 99), 100)
            if iszero(call(gas(), sink, net, data, 0x44, 0, 0)) {
                returndatacopy(0, 0, returndatasize())
                revert(0, returndatasize())
            }
        }
    }
}


contract Basket {
    address private owner;
    uint256 private total;

    function add(uint256[] calldata prices) external {
        require(msg.sender == owner, "not the owner");
        require(prices.length > 0, "empty");
        for (uint256 i = 0; i < prices.length; i++) {
            total += prices[i];
        }
    }
}

contract BasketRewritten {
    address private owner;
    uint256 private total;

    modifier onlyOwner() {
        if (msg.sender != owner) revert("not the owner");
        _;
    }

    modifier notEmpty(uint256 length) {
        if (length == 0) revert("empty");
        _;
    }

    function add(uint256[] calldata prices) external onlyOwner notEmpty(prices.length) {
        uint256 running = total;
        uint256 i;
        do {
            running += prices[i];
            unchecked {
                ++i;
            }
        } while (i != prices.length);
        total = running;
    }
}

/// Is `BasketRewritten` but for one late round.
contract BasketSkipsOne {
    address private owner;
    uint256 private total;

    function add(uint256[] calldata prices) external {
        require(msg.sender == owner, "not the owner");
        require(prices.length > 0, "empty");
        for (uint256 i = 0; i < prices.length; i++) {
            if (i != 9) total += prices[i];
        }
    }
}

contract Guarded {
    uint256 private count;
    address private immutable hook;

    constructor(address hook_) {
        hook = hook_;
        count = 1;
    }

    function bump() external {
        count++;
        (bool ok,) = hook.call("");
        require(ok);
    }
}

/// Ends in the same state, unless the hook re-enters.
contract GuardedLate {
    uint256 private count;
    address private immutable hook;

    constructor(address hook_) {
        count = 1;
        hook = hook_;
    }

    function bump() external {
        uint256 next = count + 1;
        (bool ok,) = hook.call("");
        require(ok);
        count = next;
    }
}

contract Fee {
    uint256 private immutable rate = block.number;

    function fee() external view returns (uint256) {
        return rate;
    }
}

contract NoFee {
    function fee() external pure returns (uint256) {
        return 0;
    }
}

contract Minter {
    mapping(uint256 => address) owner;

    function mint(uint256 first, uint32 count) external {
        unchecked {
            for (uint256 i; i < count; i++) owner[first + i] = msg.sender;
        }
    }
}

contract MinterRewritten {
    mapping(uint256 => address) owner;

    function mint(uint256 first, uint32 count) external {
        unchecked {
            for (uint256 id = first; id != first + count; ++id) owner[id] = msg.sender;
        }
    }
}

contract MinterLateSlip {
    mapping(uint256 => address) owner;

    function mint(uint256 first, uint32 count) external {
        unchecked {
            for (uint256 i; i < count; i++) owner[first + i] = i == 500 ? address(0) : msg.sender;
        }
    }
}

contract Latch {
    function run() external {
        assembly {
            if tload(0) { revert(0, 0) }
            tstore(0, 1)
            pop(call(gas(), caller(), 0, 0, 0, 0, 0))
            tstore(0, 0)
        }
    }
}

contract LatchUnread {
    function run() external {
        assembly {
            tstore(0, 1)
            pop(call(gas(), caller(), 0, 0, 0, 0, 0))
            tstore(0, 0)
        }
    }
}

abstract contract Base {
    uint256 private immutable rate = block.number;

    function first() internal view returns (uint256) {
        return rate;
    }
}

contract Namesakes is Base {
    uint256 private immutable rate = block.timestamp;

    function fee() external view returns (uint256) {
        return first() ^ rate;
    }
}
