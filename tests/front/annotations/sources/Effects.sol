// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

contract Changes {
    struct Entry { uint128 score; bool banned; }

    mapping(address => Entry) entries;
    uint256[] log;
    string title;

    // expect: proved Changes.score:12:modifies
    /// @notice modifies entries[msg.sender].score if !entries[msg.sender].banned
    /// @notice modifies log
    function score(uint128 value) external {
        if (!entries[msg.sender].banned) entries[msg.sender].score = value;
        log.push(value);
    }

    // expect: violated Changes.ban:20:modifies
    /// @notice modifies entries[user].banned
    function ban(address user) external {
        entries[user] = Entry(0, true);
    }

    // expect: violated Changes.rename:26:modifies
    function rename() external {
        title = "changed";
    }
}

contract Events {
    uint256 fee;
    uint256 other;

    // expect: violated Events.FeeChanged:38:tracks-changes-in
    // expect: proved Events.FeeChanged:39:precondition
    // expect: violated Events.FeeChanged:40:postcondition
    /// @notice tracks-changes-in fee
    /// @notice precondition fee == previous
    /// @notice postcondition fee == __verifier_before_uint(fee) + rise
    event FeeChanged(uint256 indexed previous, string why, uint256 rise);
    event Noise();

    // expect: violated Events.raise:45:emits
    /// @notice emits FeeChanged
    function raise(uint8 rise) external {
        uint256 previous = fee;
        fee += rise == 77 ? 0 : rise;
        emit FeeChanged(previous, "", rise);
        if (rise == 3) emit Noise();
    }

    // expect: proved Events.reset:54:emits
    function reset() external {
        other = fee;
        fee = 0;
    }
}

contract Payments {
    uint256 paid;

    // expect: proved Payments.Up:65:tracks-changes-in
    // expect: proved Payments.Down:67:tracks-changes-in
    /// @notice tracks-changes-in paid
    event Up();
    /// @notice tracks-changes-in paid
    event Down();

    // expect: violated Payments.pay:71:modifies
    /// @notice modifies paid
    /// @notice modifies address(this).balance
    /// @notice modifies payee.balance if msg.value < 100
    function pay(address payable payee) external payable {
        paid = msg.value;
        if (msg.value > 5) emit Up();
        else emit Down();
        payee.transfer(msg.value);
    }
}

contract Marks {
    bool transient seen;

    // expect: violated Marks.look:86:modifies
    /// @notice modifies seen if !quietly
    function look(bool quietly) external {
        seen = quietly;
    }
}

library Counting {
    function bump(uint256[1] storage count) public {
        count[0]++;
    }
}

contract Delegated {
    uint256[1] count;

    // expect: unknown Delegated.Bumped saying linked library
    /// @notice tracks-changes-in count
    event Bumped();

    function bump() external {
        Counting.bump(count);
    }
}
