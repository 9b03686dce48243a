// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

contract Chain {
    mapping(uint256 => uint256) public parent;
    string motto;

    function sealedMotto() external view returns (bytes32) {
        return keccak256(abi.encode(keccak256(bytes(motto)), block.chainid));
    }
}
