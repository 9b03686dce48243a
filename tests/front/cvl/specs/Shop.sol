// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Peer {
    function ping() external;
    function hail() external;
    function nod() external;
    function wave() external;
    function quote() external view returns (uint256);
    function rate() external view returns (uint256);
    function priceOf(address asset) external view returns (uint256);
    function add(uint256 amount) external;
}

library Rounding {
    function up(uint256 x) internal pure returns (uint256) { return x + 1; }
}

contract Tally {
    uint256 public count;
    function add(uint256 amount) external { count += amount; }
    function poke(Peer peer) external { peer.ping(); }
}

contract Shop {
    Tally public tally;
    uint256 public listed = 1;
    uint256 public sold;
    uint256 public limit = 10;
    uint256 public depth;
    mapping(uint256 => uint256) prices;

    modifier never() { revert(); _; }

    function list(uint256 price) external {
        require(listed < limit);
        prices[listed++] = price;
    }

    function buy() external {
        require(sold < listed);
        sold++;
        tally.add(1);
    }

    function setLimit(uint256 wanted) external {
        require(wanted >= listed && wanted >= sold);
        limit = wanted;
    }

    function run(Peer peer) external {
        depth++;
        peer.ping();
        depth--;
    }

    function priceOf(uint256 id) external view returns (uint256) {
        require(id < listed);
        return prices[id];
    }

    function isLate() external view returns (bool) { return block.timestamp > limit; }
    function fee(uint256, uint256[] memory parts) internal view never returns (uint256) { return parts[sold]; }
    function cost(uint256 x) external view returns (uint256) { return Rounding.up(x) + fee(x, new uint256[](3)); }
}

contract Relay {
    struct Route {
        uint8 kind;
        Peer counter;
    }

    uint256 public mark;
    mapping(uint256 => Route[]) routes;
    function follow(uint256 id, uint256 leg) external view returns (uint256) { return Tally(address(routes[id][leg].counter)).count(); }
    function poke(uint256 id, Peer peer) external { Tally(address(routes[id][0].counter)).poke(peer); }
    function reroute(uint256 id, uint256 leg, Peer peer) external { routes[id][leg].counter = peer; }
    function hail(Peer peer) external { peer.hail(); }
    function nod(Peer peer) external { peer.nod(); }
    function wave(Peer peer, bool waves) external { if (waves) peer.wave(); }
    function add(Peer peer, uint256 amount) external { peer.add(amount); }
    function ratesAgree(Peer peer) external view returns (bool) { return peer.rate() == peer.rate(); }
    function quotesAgree(Peer peer) external view returns (bool) { return peer.quote() == peer.quote(); }
    function lookUp(Peer peer, address asset) external view returns (uint256) { return peer.priceOf(asset); }

    function forward(address target, bytes calldata data) external {
        (bool done,) = target.call(data);
        require(done);
    }
}

contract Annex {
    uint256 first;
    function setFirst(uint256 value) external { first = value; }
}

contract Ledger {
    struct Line {
        address payee;
        string memo;
    }

    struct Page {
        uint256 stamp;
        Line[] lines;
    }

    struct Rate {
        uint256 id;
        uint256 value;
    }

    Page page;
    mapping(uint256 => uint256) public rates;

    function stamp() external view returns (uint256) {
        Page memory copy = page;
        return copy.stamp;
    }

    function smudgedStamp(uint256 n) external view returns (uint256) {
        Rate memory copy = Rate(page.stamp, 0);
        for (uint256 i = 0; i < n; i++) {
            Rate memory other = Rate(i, i);
            (i == 2 ? copy : other).id = 0;
        }
        return copy.id;
    }

    function write(Line[] calldata lines) external {
        for (uint256 i = 0; i < lines.length; i++) page.lines.push(lines[i]);
    }

    function scribble(Line[] calldata lines) external {
        for (uint256 i = 0; i < lines.length; i++) if (i == 1 && lines[i].payee == msg.sender) page.stamp++;
    }

    function setPayee(uint256 i, address payee) external { page.lines[i].payee = payee; }
    function setMemo(uint256 i, string calldata memo) external { page.lines[i].memo = memo; }
    function memoOf(uint256 i) external view returns (string memory) { return page.lines[i].memo; }
    function restamp(uint256 value) external { page.stamp = value; }
    function unwrite() external { assembly { sstore(1, sub(sload(1), 1)) } }

    function audit() external view {
        for (uint256 i = 2; i < page.lines.length; i++) require(page.lines[i].payee != address(0));
    }

    function lineCount(uint256 rounds) external view returns (uint256) {
        for (uint256 i = 0; i < rounds; i++) require(rates[i] != 7);
        return page.lines.length;
    }

    function nodAt(Peer peer, uint256 rounds) external {
        for (uint256 i = 0; i < rounds; i++) if (i == 2) peer.nod();
    }

    function nod() external { page.stamp = 0; }

    uint256[] public grades;
    uint256 public best;

    function grade(uint256[] calldata list, uint256 trusted) external {
        uint256 most;
        for (uint256 i = 0; i < list.length; i++) {
            require(list[i] != 0 || (i == trusted && i >= 2));
            grades.push(list[i]);
            if (list[i] > most) most = list[i];
        }
        best = most;
    }

    function setRates(Rate[] memory list, uint256 trusted) external {
        for (uint256 i = 0; i < list.length; i++) {
            require(list[i].value != 0 || (i == trusted && i >= 2));
            rates[list[i].id] = list[i].value;
        }
    }
}
