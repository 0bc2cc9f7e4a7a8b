#!/usr/bin/python3
"""Stands in for "jrxe serve" with one of the kernel's queue pairs. It runs on the host side.

    rc-serve.py ADDRESS PORT FLAGS...

ADDRESS and PORT are those of rc-peer.py in a guest. "jrxe script --against" adds
the flags. The queue pair lasts until this program is ended. The peer has only
one region, so the receives lie at its end.
"""
import argparse
import json
import signal
import socket

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("address")
parser.add_argument("port", type=int)
parser.add_argument("--peer", required=True)
parser.add_argument("--peer-port", type=int, choices=[4791])
parser.add_argument("--json", action="store_true")
for name in "peer-qpn rq-psn mtu size max-dest-rd-atomic recv recv-size min-rnr-timer".split():
    parser.add_argument("--" + name, type=int, required=True)
flags = parser.parse_args()

guest = socket.create_connection((flags.address, flags.port)).makefile("rw")


def ask(request):
    print(request, file=guest, flush=True)
    outcome, _, rest = guest.readline().partition(" ")
    if outcome.strip() != "ok":
        raise SystemExit(f"the guest refused '{request}': {rest}")
    return dict(word.split("=") for word in rest.split())


end = ask(f"open size={flags.size} gid_index={2 if ':' in flags.peer else 1}")
if flags.recv:
    ask(f"receive offset={flags.size - flags.recv * flags.recv_size} length={flags.recv_size} count={flags.recv}")
ask(f"connect qpn={flags.peer_qpn} gid={flags.peer} receive_psn={flags.rq_psn} mtu={flags.mtu} "
    f"ird={flags.max_dest_rd_atomic} rnr_timer={flags.min_rnr_timer}")
print(json.dumps(dict(event="ready", qpn=int(end["qpn"]), rkey=int(end["rkey"]), addr=hex(int(end["address"])),
                      length=flags.size)), flush=True)
signal.pause()
