// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "./Box.sol";
import "./Vm.sol";

contract KeysTest {
    string constant PHRASE = "test test test test test test test test test test test junk";

    function test_namedWallet() public {
        Wallet memory wallet = vm.createWallet("ann");
        assert(wallet.key == uint256(keccak256("ann")) && vm.getNonce(wallet) == 0);
        assert(wallet.addr == address(uint160(uint256(keccak256(abi.encode(wallet.x, wallet.y))))));
    }

    function test_anyWalletSigns(uint128 key, bytes32 digest) public {
        Wallet memory wallet = vm.createWallet(uint256(key) + 1, "ann");
        (uint8 v, bytes32 r, bytes32 s) = vm.sign(wallet, digest);
        assert(ecrecover(digest, v, r, s) == wallet.addr);
    }

    function test_fails_walletOfZero() public {
        vm.createWallet(0, "ann");
    }

    function test_rememberedKeys() public {
        address first = vm.rememberKey(5);
        (uint8 v, bytes32 r, bytes32 s) = vm.sign("a");
        assert(ecrecover("a", v, r, s) == first);
        address second = vm.rememberKeys(PHRASE, "m/44'/60'/0'/0/", 2)[1];
        assert(second == 0x70997970C51812dc3A010C7d01b50e0d17dc79C8 && second == vm.addr(vm.deriveKey(PHRASE, 1)));
        (v, r, s) = vm.sign(second, "a");
        assert(ecrecover("a", v, r, s) == second);
    }

    function test_fails_forgottenKey() public {
        vm.sign(vm.addr(5), "a");
    }

    function test_givenNonce() public {
        (uint8 v, bytes32 r, bytes32 s) = vm.signWithNonceUnsafe(5, "a", 7);
        assert(ecrecover("a", v, r, s) == vm.addr(5) && uint256(r) == vm.createWallet(7, "").x);
    }

    /// The example of RFC 6979, with the low s.
    function test_p256() public {
        uint256 key = 0xc9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721;
        (bytes32 r, bytes32 s) = vm.signP256(key, sha256("sample"));
        (uint256 x, uint256 y) = vm.publicKeyP256(key);
        (, bytes memory valid) = address(0x100).staticcall(abi.encode(sha256("sample"), r, s, x, y));
        assert(valid.length == 32 && bytes4(r) == 0xefd48b2a && bytes1(s) == 0x08);
    }

    function test_ed25519() public {
        bytes memory signature = vm.signEd25519("a", "bc", "key");
        assert(vm.verifyEd25519(signature, "ab", "c", vm.publicKeyEd25519("key")));
        assert(!vm.verifyEd25519(signature, "a", "c", vm.publicKeyEd25519("key")));
    }

    function test_delegation() public {
        vm.attachDelegation(vm.signDelegation(address(new Box()), 5));
        assert(Box(vm.addr(5)).put(6) == 6);
        assert(vm.signAndAttachDelegation(address(0), 5, 1).nonce == 1 && vm.addr(5).code.length == 0);
    }

    function test_fails_delegationWithLaterNonce() public {
        vm.signAndAttachDelegation(address(this), 5, 1);
    }
}
