// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "./Box.sol";
import "./Linked.sol";
import "./Vm.sol";

/// Accounts, blocks, snapshots, keys and artifacts.
contract StateTest {
    Box box = new Box();
    Box other = new Box();

    function test_snapshots() public {
        uint256 id = vm.snapshotState();
        box.put(5);
        vm.warp(9);
        assert(id == 0 && vm.snapshotState() == 1 && vm.revertToState(id));
        assert(box.value() == 0 && vm.getBlockTimestamp() == 1);
        assert(vm.revertToStateAndDelete(id) && !vm.revertToState(id));
        assert(!vm.deleteStateSnapshot(7));
    }

    function test_gasIsExact() public view {
        uint256 before = gasleft();
        assert(before - gasleft() < 100);
    }

    function test_junkInMemoryIsHarmless(uint16 from, uint8 size, uint8 value) public {
        assembly {
            let at := add(mload(0x40), size)
            for { let i := 0 } lt(i, 100) { i := add(i, 1) } {
                codecopy(at, from, size)
                at := add(at, size)
            }
            mstore(0, keccak256(0x80, 0x100))
        }
        assert(box.put(4 + (value % 64)) > 3);
    }

    function test_accesses() public {
        vm.record();
        box.maker();
        box.put(5);
        other.put(5);
        vm.stopRecord();
        box.put(6);
        (bytes32[] memory reads, bytes32[] memory writes) = vm.accesses(address(box));
        assert(reads.length == 2 && uint256(reads[0]) == 1 && reads[1] == 0);
        assert(writes.length == 1 && writes[0] == 0);
    }

    function test_copiedStorage() public {
        box.put(5);
        vm.copyStorage(address(box), address(other));
        box.put(6);
        assert(other.value() == 5);
    }

    function test_nonces() public {
        assert(vm.getNonce(address(this)) == 3 && vm.getNonce(address(99)) == 0);
        vm.setNonce(address(this), 300);
        assert(address(new Box()) == vm.computeCreateAddress(address(this), 300));
        vm.setNonceUnsafe(address(this), 128);
        assert(address(new Box()) == vm.computeCreateAddress(address(this), 128));
        vm.resetNonce(address(this));
        assert(vm.getNonce(address(this)) == 1);
    }

    function test_fails_lowerNonce() public {
        vm.setNonce(address(this), 1);
    }

    function test_create2Deployer() public {
        bytes memory code = type(Box).creationCode;
        address deployer = 0x4e59b44847b379578588920cA78FbF26c0B4956C;
        (, bytes memory made) = deployer.call(abi.encodePacked(bytes32("salt"), code));
        assert(address(bytes20(made)) == vm.computeCreate2Address("salt", keccak256(code)));
        assert(deployer.code.length == 69 && deployer.balance == 0);
    }

    function test_startingAccounts() public {
        assert(address(vm).codehash == keccak256(abi.encodePacked(vm)));
        assert(address(this).balance == type(uint96).max);
        assert(msg.sender.balance == type(uint96).max);
    }

    function test_blockHashes() public {
        vm.roll(300);
        assert(blockhash(299) == keccak256("299") && blockhash(300) == 0 && blockhash(43) == 0);
        vm.setBlockhash(299, "set");
        assert(blockhash(299) == "set");
    }

    function test_fails_futureBlockHash() public {
        vm.setBlockhash(2, "set");
    }

    function test_blobs() public {
        bytes32[] memory hashes = new bytes32[](2);
        hashes[1] = "blob";
        vm.blobhashes(hashes);
        assert(blobhash(1) == "blob" && blobhash(2) == 0);
        assert(vm.getBlobhashes().length == 2 && vm.getBlobhashes()[1] == "blob");
        vm.blobBaseFee(50077160);
        assert(vm.getBlobBaseFee() == 50077160 && block.blobbasefee == 22026);
    }

    function test_chain() public {
        vm.chainId(5);
        assert(vm.getChainId() == 5);
    }

    function test_fails_hugeChainId() public {
        vm.chainId(1 << 64);
    }

    function test_signatures() public {
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(7, "digest");
        assert(ecrecover("digest", v, r, s) == vm.addr(7));
        (, bytes32 unreduced,) = vm.sign(7, bytes32(type(uint256).max));
        assert(unreduced == 0xa11b753976bfce83e751940d19d0505437b1006181a26aadb359156e634a7d5e);
        (bytes32 same, bytes32 packed) = vm.signCompact(7, "digest");
        assert(same == r && packed == s | bytes32(uint256(v - 27) << 255));
    }

    function test_fails_keyOfZero() public {
        vm.sign(0, "digest");
    }

    function test_code() public {
        assert(keccak256(vm.getCode("Box.sol:Box")) == keccak256(type(Box).creationCode));
        assert(keccak256(vm.getDeployedCode("Box.sol:Box")) == address(box).codehash);
    }

    function test_deployment() public {
        vm.prank(address(99));
        assert(Box(vm.deployCode("Box.sol:Box")).maker() == address(99));
        address fussy = vm.deployCode("Box.sol:Fussy", abi.encode(5), 3, "salt");
        assert(Fussy(fussy).value() == 5 && fussy.balance == 3);
    }

    function test_fails_deployment() public {
        vm.deployCode("Box.sol:Fussy", abi.encode(1), 0, "salt");
    }

    function test_gasMetering() public {
        vm.pauseGasMetering();
        box.put(5);
        vm.resumeGasMetering();
    }

    function test_measuredGasIsNotNeeded(uint8 next) public {
        vm.startSnapshotGas("put");
        box.put(4 + next % 8);
        vm.lastCallGas();
        vm.snapshotGasLastCall("call");
        vm.stopSnapshotGas("StateTest", "put");
    }

    function test_fails_despiteMeasuredGas(uint8 next) public {
        vm.pauseGasMetering();
        box.put(5);
        vm.lastCallGas();
        box.put(next % 8);
    }

    function test_fails_noGasSnapshot() public {
        vm.stopSnapshotGas();
    }

    function test_linkedCode() public {
        uint256 id = vm.snapshotState();
        vm.getDeployedCode("Linked.sol:Linked");
        vm.revertToState(id);
        address second = vm.computeCreateAddress(0x1F95D37F27EA0dEA9C252FC09D5A6eaA97647353, 1);
        assert(second.code.length > 0 && Linked(vm.deployCode("Linked.sol:Linked")).place() == second);
    }

    function test_codeFromFile() public {
        assert(bytes2(vm.getCode("data/Hardhat.json")) == 0x6001 && vm.getDeployedCode("data/Hardhat.json")[0] == 0x02);
    }

    function test_fails_enormousFee() public {
        vm.fee(1 << 64);
    }

    function test_fails_storeInPrecompile() public {
        vm.store(address(1), 0, 0);
    }

    function fill(uint256 next) external {
        box.put(box.value() + next);
    }

    function beforeTestSetup(bytes4 test) external view returns (bytes[] memory calls) {
        calls = new bytes[](test == this.test_prepared.selector ? 2 : 0);
        for (uint256 i = 0; i < calls.length; i++) {
            calls[i] = abi.encodeCall(this.fill, (4 + i));
        }
    }

    function test_prepared() public view {
        assert(box.value() == 9);
    }
}
