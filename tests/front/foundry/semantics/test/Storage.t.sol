// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {vm} from "cheats/Cheats.sol";

contract Records {
    uint64 public low;
    int64 public middle;
    uint128 public high;
    uint256[] public words;
    bool[] public flags;
    mapping(address => mapping(uint256 => uint256[2])) public pairs;

    function setMiddle(int64 value) external {
        middle = value;
    }

    /// Does not mask the value, so a negative one spills into `high`.
    function setMiddleByHand(int64 value) external {
        assembly { sstore(0, or(and(sload(0), not(shl(64, 0xffffffffffffffff))), shl(64, value))) }
    }

    function push(uint256 word, bool flag) external {
        words.push(word);
        flags.push(flag);
    }

    function lengths() external view returns (uint256, uint256) {
        return (words.length, flags.length);
    }

    function setPair(address owner, uint256 id, uint256 side, uint256 value) external {
        pairs[owner][id][side] = value;
    }
}

contract ArbitraryStorageTest {
    Records records;

    function setUp() public {
        records = new Records();
        vm.setArbitraryStorage(address(records));
    }

    // expect: proved check_packedWriteKeepsItsNeighbours
    function check_packedWriteKeepsItsNeighbours(int64 value) public {
        (uint64 low, uint128 high) = (records.low(), records.high());
        records.setMiddle(value);
        assert(records.low() == low && records.middle() == value && records.high() == high);
    }

    // expect: violated check_handPackedWriteKeepsItsNeighbours
    function check_handPackedWriteKeepsItsNeighbours(int64 value) public {
        uint128 high = records.high();
        records.setMiddleByHand(value);
        assert(records.high() == high);
    }

    // expect: proved check_pushesLandAtTheOldLengths
    function check_pushesLandAtTheOldLengths(uint256 word, bool flag) public {
        (uint256 words, uint256 flags) = records.lengths();
        vm.assume(words < 1 << 32 && flags < 1 << 32);
        records.push(word, flag);
        assert(records.words(words) == word && records.flags(flags) == flag);
    }

    // expect: proved check_nestedEntriesAreSeparate
    function check_nestedEntriesAreSeparate(
        address a,
        address b,
        uint256 i,
        uint256 j,
        bool side,
        uint256 value
    ) public {
        uint256 before = records.pairs(b, j, 1);
        records.setPair(a, i, side ? 1 : 0, value);
        assert(records.pairs(b, j, 1) == (a == b && i == j && side ? value : before));
    }

    // expect: violated check_untouchedEntriesAreZero
    function check_untouchedEntriesAreZero(address owner, uint256 id) public view {
        assert(records.pairs(owner, id, 0) == 0);
    }
}

contract Oracle {
    function price() external pure returns (uint256) {
        return 7;
    }
}

contract LayoutTest {
    /// @custom:storage-location erc7201:cases.ledger
    struct Ledger {
        uint256 total;
        mapping(address => uint256) credit;
    }

    uint256[][] grid;
    mapping(uint256 => int256) offsets;
    Oracle oracle = new Oracle();

    constructor() {
        offsets[3] = -5;
    }

    // expect: proved check_rowsDoNotOverlap
    function check_rowsDoNotOverlap(uint256 a, uint256 b, uint256 c) public {
        grid.push();
        grid.push();
        grid[0].push(a);
        grid[1].push(b);
        grid[0].push(c);
        assert(grid[0][0] == a && grid[1][0] == b && grid[0][1] == c);
    }

    // expect: violated check_cellSurvivesAnyWrite
    function check_cellSurvivesAnyWrite(uint256 row, uint256 column, uint256 value) public {
        grid.push().push(0);
        grid.push().push(0);
        grid[row][column] = value;
        assert(grid[1][0] == 0);
    }

    // expect: proved check_mappingWriteKeepsTheCallTarget
    function check_mappingWriteKeepsTheCallTarget(uint256 key, int256 value) public {
        offsets[key] = value;
        assert(oracle.price() == 7);
    }

    // expect: proved check_signedEntryFromTheConstructor
    function check_signedEntryFromTheConstructor(uint256 key, int8 x) public view {
        int256 moved = x + offsets[key];
        int256 distance = moved < 0 ? -moved : moved;
        assert(distance <= (key == 3 ? int256(133) : int256(128)));
    }

    // expect: proved check_namespacesAreSeparate
    function check_namespacesAreSeparate(address a, address b, uint256 value) public {
        ledgerAt(root("cases.ledger")).total = value;
        ledgerAt(root("cases.ledger")).credit[a] = value;
        Ledger storage other = ledgerAt(root("cases.other"));
        assert(other.total == 0 && other.credit[b] == 0);
    }

    // expect: violated check_ledgerRootedAtAnEntryIsSeparate
    function check_ledgerRootedAtAnEntryIsSeparate(address a, address b, uint256 value) public {
        uint256 first = root("cases.ledger");
        ledgerAt(first).credit[a] = value;
        assert(ledgerAt(uint256(keccak256(abi.encode(b, first + 1)))).total == 0);
    }

    function root(bytes memory name) private pure returns (uint256) {
        return uint256(keccak256(abi.encode(uint256(keccak256(name)) - 1))) & ~uint256(0xff);
    }

    function ledgerAt(uint256 slot) private pure returns (Ledger storage ledger) {
        assembly { ledger.slot := slot }
    }
}

contract Notepad {
    function write(uint256 key, uint256 value, bool keep) external {
        assembly { tstore(key, value) }
        require(keep);
    }

    function read(uint256 key) external view returns (uint256 value) {
        assembly { value := tload(key) }
    }
}

contract TransientTest {
    Notepad pad = new Notepad();
    Notepad other = new Notepad();

    function setUp() public {
        other.write(1, 99, true);
    }

    // expect: proved check_transientWritesAreContained
    function check_transientWritesAreContained(uint256 key, uint256 value, bool keep) public {
        try pad.write(key, value, keep) {} catch {}
        assert(pad.read(key) == (keep ? value : 0));
        assert(other.read(key) == 0 && vm.load(address(pad), bytes32(key)) == 0);
    }

    // expect: violated check_transientWritesEndWithTheCall
    function check_transientWritesEndWithTheCall(uint256 written, uint256 read, uint256 value)
        public
    {
        pad.write(written, value, true);
        assert(pad.read(read) == 0);
    }
}

contract KeyInItsOwnSlotTest {
    function slotOf(uint256 id) internal pure returns (uint256 slot) {
        assembly {
            mstore(0, id)
            mstore(0x1c, 0x5eed)
            slot := add(id, add(id, keccak256(0, 0x20)))
        }
    }

    // expect: proved check_keysHaveTheirOwnSlots
    function check_keysHaveTheirOwnSlots(uint256 a, uint256 b) public pure {
        assert((slotOf(a) == slotOf(b)) == (a == b));
    }

    // expect: violated check_neighboursNeverTouch
    function check_neighboursNeverTouch(uint256 a, uint256 b) public pure {
        assert(slotOf(a) != slotOf(b) - 2);
    }
}

contract Shelf {
    uint256[] list;
    uint256 public weight;

    function pick(uint256 index) external view returns (uint256) {
        uint256 excluded = list.length > 3 ? weight : 0;
        require(excluded != index);
        return list[index];
    }

    function size() external view returns (uint256) {
        return list.length;
    }
}

contract ShortArraysTest {
    Shelf shelf = new Shelf();

    // expect: violated check_wordChosenByALengthIsShort
    function check_wordChosenByALengthIsShort(uint256 index) public {
        vm.setArbitraryStorage(address(shelf));
        shelf.pick(index);
        assert(shelf.size() <= 3 || shelf.weight() < 2 ** 100);
    }
}
