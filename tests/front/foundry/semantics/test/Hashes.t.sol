// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

import {vm} from "cheats/Cheats.sol";

contract Blank {}

contract HashTest {
    bytes32 constant UNRELATED = 0x5eed00112233445566778899aabbccddeeff0123456789abcdef0f1e2d3c4b5a;

    mapping(bytes32 => uint256) byHash;
    mapping(uint256 => uint256) byNumber;

    function setUp() public {
        byHash[UNRELATED] = 1;
        byHash[keccak256(abi.encode(0xfeedbeef))] = 2;
        byNumber[0xc0ffee] = 42;
    }

    // expect: proved|unknown check_noPreimageIsInvented
    function check_noPreimageIsInvented(uint256 x) public view {
        assert(byHash[keccak256(abi.encode(x))] != 1);
    }

    // expect: violated check_knownPreimageIsNotFound
    function check_knownPreimageIsNotFound(uint256 x) public view {
        assert(byHash[keccak256(abi.encode(x))] != 2);
    }

    // expect: proved check_onlyOneKeyIsSet
    function check_onlyOneKeyIsSet(uint256 key) public view {
        assert(byNumber[key] == (key == 0xc0ffee ? 42 : 0));
    }

    // expect: violated check_everySlotLoadsZero
    function check_everySlotLoadsZero(uint256 key) public view {
        assert(vm.load(address(this), keccak256(abi.encode(key, 1))) == 0);
    }

    // expect: violated check_lengthDoesNotAffectTheHash
    function check_lengthDoesNotAffectTheHash(uint8 x) public pure {
        vm.assume(x < 1);
        assert(keccak256(abi.encodePacked(x)) == keccak256(abi.encode(x)));
    }

    // expect: proved check_hashChainIsDeterministic
    function check_hashChainIsDeterministic(uint256 x, uint256 y) public pure {
        vm.assume(x <= y && y <= x);
        assert(chain(x) == chain(y));
    }

    // expect: violated check_packedHashesSeparateTheirFields
    function check_packedHashesSeparateTheirFields(uint16 a, uint8 b, uint8 c, uint16 d)
        public
        pure
    {
        vm.assume(keccak256(abi.encodePacked(a, b)) == keccak256(abi.encodePacked(c, d)));
        assert(a == c);
    }

    // expect: proved check_twinsHaveOneCodeHash
    function check_twinsHaveOneCodeHash() public {
        (address a, address b) = (address(new Blank()), address(new Blank()));
        assert(a.codehash == b.codehash && a.codehash == keccak256(a.code));
    }

    // expect: violated check_accountWithoutCodeHashesToZero
    function check_accountWithoutCodeHashesToZero(uint96 amount) public {
        vm.deal(address(0xabcd), amount);
        assert(address(0xabcd).codehash == 0);
    }

    // expect: proved check_saltsGiveDistinctAddresses
    function check_saltsGiveDistinctAddresses(bytes32 a, bytes32 b) public {
        vm.assume(a != b);
        (bool made,) = address(this).call(abi.encodeCall(this.makeTwo, (a, b)));
        assert(made);
    }

    function makeTwo(bytes32 a, bytes32 b) external {
        require(new Blank{salt: a}() != new Blank{salt: b}());
    }

    // expect: violated check_knownAddressIsNotMade
    function check_knownAddressIsNotMade(uint256 x) public {
        uint160 known = uint160(uint256(keccak256(abi.encode(address(new Blank())))));
        assert(uint160(uint256(keccak256(abi.encode(x)))) != known);
    }

    // expect: unknown|violated check_foldedAddressIsNotMade
    function check_foldedAddressIsNotMade(uint256 x) public pure {
        assert(bytes20(keccak256(abi.encode(x))) != bytes20(keccak256("abcdefghijklmnopqrstuvwxyz012345")));
    }

    // expect: unknown check_halfDigestsDiffer
    function check_halfDigestsDiffer(uint256 x, uint256 y) public pure {
        assert(x == y || bytes16(keccak256(abi.encode(x))) != bytes16(keccak256(abi.encode(y))));
    }

    // expect: violated check_selectorsDiffer
    function check_selectorsDiffer(uint256 x, uint256 y) public pure {
        assert(x == y || bytes4(keccak256(abi.encode(x))) != bytes4(keccak256(abi.encode(y))));
    }

    // expect: violated check_lotteryIsNeverWon
    function check_lotteryIsNeverWon(address who, uint64 ticket) public pure {
        vm.assume(ticket > 1000);
        assert(uint256(keccak256(abi.encode(who, ticket))) % 50_000 != 777);
    }

    // expect: proved check_keyOwnsNoContract saying digests cut
    function check_keyOwnsNoContract(uint256 key) public {
        address blank = address(new Blank());
        assert(vm.addr(key) != blank);
    }

    // expect: proved check_fewInputsAreAllTried
    function check_fewInputsAreAllTried(uint8 x) public pure {
        assert(keccak256(abi.encode(x)) != UNRELATED);
    }

    // expect: violated check_changedBytesKeepTheirDigest
    function check_changedBytesKeepTheirDigest(bytes memory data, uint256 at) public pure {
        bytes32 earlier = keccak256(data);
        assert(keccak256(data) == earlier);
        data[at] = 0x01;
        assert(keccak256(data) == earlier);
    }

    function chain(uint256 x) private pure returns (uint256) {
        bytes32 a = keccak256(abi.encodePacked(uint8(x)));
        bytes32 b = keccak256(abi.encodePacked(bytes8(a)));
        bytes32 c = keccak256(abi.encodePacked(bytes19(b)));
        return addmod(uint256(c), x, 1_000_003);
    }
}
