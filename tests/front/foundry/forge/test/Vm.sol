// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

struct Log {
    bytes32[] topics;
    bytes data;
    address emitter;
}

struct PotentialRevert {
    address reverter;
    bool partialMatch;
    bytes revertData;
}

struct Wallet {
    address addr;
    uint256 x;
    uint256 y;
    uint256 key;
}

struct Delegation {
    uint8 v;
    bytes32 r;
    bytes32 s;
    uint64 nonce;
    address implementation;
}

struct Gas {
    uint64 limit;
    uint64 used;
    uint64 memoryUsed;
    int64 refunded;
    uint64 remaining;
}

struct FfiResult {
    int32 status;
    bytes output;
    bytes complaint;
}

/// The cheatcodes that are compared with Forge's own.
interface Vm {
    function expectRevert() external;
    function expectRevert(bytes4) external;
    function expectRevert(bytes memory) external;
    function expectRevert(address) external;
    function expectRevert(uint64) external;
    function expectRevert(bytes4, address) external;
    function expectRevert(bytes4, uint64) external;
    function expectPartialRevert(bytes4) external;
    function assumeNoRevert() external;
    function assumeNoRevert(PotentialRevert memory) external;
    function assume(bool) external;
    function skip(bool) external;
    function expectEmit() external;
    function expectEmit(address) external;
    function expectEmit(uint64) external;
    function expectEmit(bool, bool, bool, bool) external;
    function expectEmitAnonymous() external;
    function recordLogs() external;
    function getRecordedLogs() external returns (Log[] memory);
    function expectCall(address, bytes memory) external;
    function expectCall(address, bytes memory, uint64) external;
    function expectCall(address, uint256, bytes memory) external;
    function mockCall(address, bytes memory, bytes memory) external;
    function mockCall(address, bytes4, bytes memory) external;
    function mockCall(address, uint256, bytes memory, bytes memory) external;
    function mockCalls(address, bytes memory, bytes[] memory) external;
    function mockCallRevert(address, bytes memory, bytes memory) external;
    function mockFunction(address, address, bytes memory) external;
    function clearMockedCalls() external;
    function snapshotState() external returns (uint256);
    function revertToState(uint256) external returns (bool);
    function revertToStateAndDelete(uint256) external returns (bool);
    function deleteStateSnapshot(uint256) external returns (bool);
    function record() external;
    function stopRecord() external;
    function accesses(address) external returns (bytes32[] memory, bytes32[] memory);
    function copyStorage(address, address) external;
    function prank(address) external;
    function prank(address, bool) external;
    function startPrank(address, address) external;
    function stopPrank() external;
    function readCallers() external returns (uint8, address, address);
    function deal(address, uint256) external;
    function warp(uint256) external;
    function roll(uint256) external;
    function chainId(uint256) external;
    function setBlockhash(uint256, bytes32) external;
    function blobBaseFee(uint256) external;
    function getBlobBaseFee() external returns (uint256);
    function getBlobhashes() external returns (bytes32[] memory);
    function blobhashes(bytes32[] memory) external;
    function getBlockTimestamp() external returns (uint256);
    function getChainId() external returns (uint256);
    function addr(uint256) external returns (address);
    function sign(uint256, bytes32) external returns (uint8, bytes32, bytes32);
    function signCompact(uint256, bytes32) external returns (bytes32, bytes32);
    function getNonce(address) external returns (uint64);
    function setNonce(address, uint64) external;
    function setNonceUnsafe(address, uint64) external;
    function resetNonce(address) external;
    function computeCreateAddress(address, uint256) external returns (address);
    function computeCreate2Address(bytes32, bytes32) external returns (address);
    function getCode(string memory) external returns (bytes memory);
    function getDeployedCode(string memory) external returns (bytes memory);
    function deployCode(string memory) external returns (address);
    function deployCode(string memory, bytes memory, uint256, bytes32) external returns (address);
    function setEnv(string memory, string memory) external;
    function envUint(string memory) external returns (uint256);
    function envInt(string memory, string memory) external returns (int256[] memory);
    function envString(string memory) external returns (string memory);
    function envExists(string memory) external returns (bool);
    function envOr(string memory, uint256) external returns (uint256);
    function envOr(string memory, string memory, string[] memory) external returns (string[] memory);
    function readFile(string memory) external returns (string memory);
    function exists(string memory) external returns (bool);
    function toString(uint256) external returns (string memory);
    function toString(int256) external returns (string memory);
    function toString(address) external returns (string memory);
    function toString(bytes32) external returns (string memory);
    function toString(bytes memory) external returns (string memory);
    function toString(bool) external returns (string memory);
    function parseUint(string memory) external returns (uint256);
    function parseInt(string memory) external returns (int256);
    function parseBool(string memory) external returns (bool);
    function parseAddress(string memory) external returns (address);
    function parseBytes(string memory) external returns (bytes memory);
    function parseBytes32(string memory) external returns (bytes32);
    function parseJsonString(string memory, string memory) external returns (string memory);
    function parseJsonUint(string memory, string memory) external returns (uint256);
    function parseJsonUintArray(string memory, string memory) external returns (uint256[] memory);
    function keyExistsJson(string memory, string memory) external returns (bool);
    function assertEq(string memory, string memory) external;
    function assertTrue(bool) external;
    function assertApproxEqAbs(int256, int256, uint256) external;
    function assertApproxEqRel(uint256, uint256, uint256) external;
    function pauseGasMetering() external;
    function resumeGasMetering() external;
    function expectCall(address, uint256, uint64, bytes memory) external;
    function expectCallMinGas(address, uint256, uint64, bytes memory, uint64) external;
    function expectCreate(bytes memory, address) external;
    function expectCreate2(bytes memory, address) external;
    function getRecordedLogsJson() external returns (string memory);
    function lastCallGas() external returns (Gas memory);
    function snapshotGasLastCall(string memory) external returns (uint256);
    function startSnapshotGas(string memory) external;
    function stopSnapshotGas() external returns (uint256);
    function stopSnapshotGas(string memory, string memory) external returns (uint256);
    function startPrank(address) external;
    function broadcast() external;
    function startBroadcast(uint256) external;
    function stopBroadcast() external;
    function fee(uint256) external;
    function store(address, bytes32, bytes32) external;
    function createWallet(string memory) external returns (Wallet memory);
    function createWallet(uint256, string memory) external returns (Wallet memory);
    function sign(Wallet memory, bytes32) external returns (uint8, bytes32, bytes32);
    function sign(address, bytes32) external returns (uint8, bytes32, bytes32);
    function sign(bytes32) external returns (uint8, bytes32, bytes32);
    function signWithNonceUnsafe(uint256, bytes32, uint256) external returns (uint8, bytes32, bytes32);
    function getNonce(Wallet memory) external returns (uint64);
    function rememberKey(uint256) external returns (address);
    function rememberKeys(string memory, string memory, uint32) external returns (address[] memory);
    function deriveKey(string memory, uint32) external returns (uint256);
    function publicKeyP256(uint256) external returns (uint256, uint256);
    function signP256(uint256, bytes32) external returns (bytes32, bytes32);
    function publicKeyEd25519(bytes32) external returns (bytes32);
    function signEd25519(bytes memory, bytes memory, bytes32) external returns (bytes memory);
    function verifyEd25519(bytes memory, bytes memory, bytes memory, bytes32) external returns (bool);
    function signDelegation(address, uint256) external returns (Delegation memory);
    function signAndAttachDelegation(address, uint256, uint64) external returns (Delegation memory);
    function attachDelegation(Delegation memory) external;
    function resolveEnv(string memory) external returns (string memory);
    function isContext(uint8) external returns (bool);
    function readLine(string memory) external returns (string memory);
    function closeFile(string memory) external;
    function currentFilePath() external returns (string memory);
    function tryFfi(string[] memory) external returns (FfiResult memory);
    function toUppercase(string memory) external returns (string memory);
    function trim(string memory) external returns (string memory);
    function replace(string memory, string memory, string memory) external returns (string memory);
    function split(string memory, string memory) external returns (string[] memory);
    function indexOf(string memory, string memory) external returns (uint256);
    function toBase64URL(bytes memory) external returns (string memory);
    function parseJson(string memory, string memory) external returns (bytes memory);
    function parseJsonKeys(string memory, string memory) external returns (string[] memory);
    function parseJsonType(string memory, string memory) external returns (bytes memory);
    function parseToml(string memory, string memory) external returns (bytes memory);
    function parseTomlKeys(string memory, string memory) external returns (string[] memory);
}

Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
