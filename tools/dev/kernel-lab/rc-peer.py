#!/usr/bin/python3
"""An RC peer on the kernel's rxe device, steered over TCP. It runs in a guest.

    rc-peer.py ADDRESS PORT         prints "listening on port N"; 0 picks a port

Each TCP connection owns one queue pair and one zeroed region, which end with
it. The queue pair answers requests by itself and makes those that are posted,
so it takes either role. A request is one line, "VERB NAME=VALUE ...", and its
answer is one line, "ok NAME=VALUE ..." or "error REASON". Numbers are unsigned
decimal, or in requests hexadecimal after 0x. Defaults are in brackets.

open size [gid_index=1]             -> qpn gid address rkey
    Index 1 is IPv4 and 2 is IPv6. The region allows every remote access.
connect qpn gid [send_psn=0 receive_psn=0 mtu=1024 ord=1 ird=1 timeout=18
        retry=7 rnr_retry=7 rnr_timer=12]
    Goes to RTS. qpn and gid (or a plain IP address) are the other side's.
fill offset length seed
    Writes a pattern: the SHA-256 digests of the texts "SEED:0" to "SEED:255",
    less their last byte, over and over. Its period, 8191, fits no MTU.
digest offset length                -> sha256
word offset [value]                 -> value
    Reads 8 bytes, little-endian, after storing the value if one is given.
receive offset length               -> id
send offset length [immediate | invalidate]             -> id
write offset length address rkey [immediate]            -> id
read offset length address rkey                         -> id
compare_swap offset address rkey compare swap           -> id
fetch_add offset address rkey add                       -> id
    These post and do not wait. offset is in this peer's region, where an atomic
    leaves the old value. immediate is the big-endian number on the wire. With
    count=N they post a list of N, with ids from id up, on consecutive ranges;
    atomics stay on one remote word. invalidate is a key of the other side's.
atomic_write offset address rkey    -> id
    Posts an ATOMIC WRITE of the 8 bytes at offset.
bind offset length                  -> id address rkey
    Posts the binding of a new type 2 window, for remote reads and writes.
poll queue [seconds=60]             -> id status [opcode length [immediate | invalidated]]
    Waits for the next completion of the "send" or "receive" queue. status and
    opcode are libibverbs' names less IBV_WC_. Only SUCCESS has the other fields.
state                               -> state (RTS, ERR, ...)
counters                            -> the whole device's, such as duplicate_request

There is no authentication: listen only inside the lab.
"""
import contextlib
import ctypes
import hashlib
import inspect
import ipaddress
import mmap
import pathlib
import socket
import socketserver
import sys
import time

import pyverbs.enums as e
from pyverbs.addr import GID, AHAttr, GlobalRoute
from pyverbs.cq import CQ
from pyverbs.device import Context
from pyverbs.mr import MR, MW, MWBindInfo
from pyverbs.pd import PD
from pyverbs.qp import QPAttr, QPCap, QPEx, QPInitAttrEx
from pyverbs.wr import SGE, RecvWR, SendWR

DEVICE, PORT = "rxe0", 1
QUEUE_DEPTH = 1024
MAX_LINE = 1024
WORD = 8
MTU_CODES = {256: 1, 512: 2, 1024: 3, 2048: 4, 4096: 5}
ACCESS = (e.IBV_ACCESS_LOCAL_WRITE | e.IBV_ACCESS_REMOTE_WRITE
          | e.IBV_ACCESS_REMOTE_READ | e.IBV_ACCESS_REMOTE_ATOMIC)
FLUSH_GLOBAL = 1 << 8  # the kernel knows this right, and rdma-core 44 has no name for it
WITH_INVALIDATE = 1 << 2  # rxe hands over the kernel's own flag, which is not IBV_WC_WITH_INV
VERBS = ("open connect fill digest word receive send write read compare_swap fetch_add "
         "atomic_write bind poll state counters").split()
TEXT_ARGUMENTS = ("gid", "queue")


def short_name(enumeration, value):
    return enumeration(value).name.split("_", 2)[2]


def pattern(seed, length):
    block = b"".join(hashlib.sha256(f"{seed}:{n}".encode()).digest() for n in range(256))[:-1]
    return memoryview(block * (length // len(block) + 1))[:length]


class Peer:
    """One method for each verb. Each returns the fields of its answer, if it has any."""

    def __init__(self, resources):
        self.own = resources.enter_context
        self.qp = None
        self.next_id = 0

    def open(self, size, gid_index=1):
        if self.qp:
            raise ValueError("already open")
        if size == 0:
            raise ValueError("size must be at least 1, even for empty messages")
        context = self.own(contextlib.closing(Context(name=DEVICE)))  # closes all made from it
        self.gid_index = gid_index
        gid = context.query_gid(PORT, gid_index).gid
        if ipaddress.ip_address(gid).is_unspecified:
            raise ValueError(f"{DEVICE} has no GID at index {gid_index}")
        pd = self.pd = PD(context)
        self.windows = []
        self.memory = mmap.mmap(-1, size)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.memory))
        self.mr = MR(pd, size, ACCESS | FLUSH_GLOBAL | e.IBV_ACCESS_MW_BIND, address=self.address)
        self.cqs = {queue: CQ(context, QUEUE_DEPTH) for queue in ("send", "receive")}
        self.qp = QPEx(context, QPInitAttrEx(
            qp_type=e.IBV_QPT_RC, pd=pd, scq=self.cqs["send"], rcq=self.cqs["receive"], sq_sig_all=1,
            cap=QPCap(max_send_wr=QUEUE_DEPTH, max_recv_wr=QUEUE_DEPTH),
            comp_mask=e.IBV_QP_INIT_ATTR_PD | e.IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
            send_ops_flags=e.IBV_QP_EX_WITH_ATOMIC_WRITE))
        attributes = QPAttr(port_num=PORT)
        attributes.qp_access_flags = ACCESS | FLUSH_GLOBAL
        self.qp.to_init(attributes)
        return dict(qpn=self.qp.qp_num, gid=gid, address=self.address, rkey=self.mr.rkey)

    def connect(self, qpn, gid, send_psn=0, receive_psn=0, mtu=1024, ord=1, ird=1,
                timeout=18, retry=7, rnr_retry=7, rnr_timer=12):
        if mtu not in MTU_CODES:
            raise ValueError(f"mtu {mtu} is not one of {list(MTU_CODES)}")
        address = ipaddress.ip_address(gid if ":" in gid else "::ffff:" + gid)
        route = GlobalRoute(dgid=GID(address.packed.hex(":", 2)), sgid_index=self.gid_index, hop_limit=64)
        attributes = QPAttr(port_num=PORT, path_mtu=MTU_CODES[mtu])
        attributes.ah_attr = AHAttr(port_num=PORT, is_global=1, gr=route)
        attributes.dest_qp_num = qpn
        attributes.sq_psn, attributes.rq_psn = send_psn, receive_psn
        attributes.max_rd_atomic, attributes.max_dest_rd_atomic = ord, ird
        attributes.timeout, attributes.retry_cnt = timeout, retry
        attributes.rnr_retry, attributes.min_rnr_timer = rnr_retry, rnr_timer
        self.qp.to_rts(attributes)

    def fill(self, offset, length, seed):
        self._range(offset, length)[:] = pattern(seed, length)

    def digest(self, offset, length):
        return dict(sha256=hashlib.sha256(self._range(offset, length)).hexdigest())

    def word(self, offset, value=None):
        if value is not None:
            self._range(offset, WORD)[:] = value.to_bytes(WORD, "little")
        return dict(value=int.from_bytes(self._range(offset, WORD), "little"))

    def receive(self, offset, length, count=1):
        return self._post(self.qp.post_recv, self._requests(RecvWR, offset, length, count))

    def send(self, offset, length, immediate=None, invalidate=None, count=1):
        opcode = (e.IBV_WR_SEND_WITH_INV if invalidate is not None
                  else e.IBV_WR_SEND if immediate is None else e.IBV_WR_SEND_WITH_IMM)
        requests = self._requests(SendWR, offset, length, count, opcode=opcode)
        for request in requests:
            request.imm_data = invalidate or socket.htonl(immediate or 0)  # the two share a field
        return self._post(self.qp.post_send, requests)

    def write(self, offset, length, address, rkey, immediate=None, count=1):
        opcode = e.IBV_WR_RDMA_WRITE if immediate is None else e.IBV_WR_RDMA_WRITE_WITH_IMM
        return self._rdma(opcode, offset, length, address, rkey, immediate or 0, count)

    def read(self, offset, length, address, rkey, count=1):
        return self._rdma(e.IBV_WR_RDMA_READ, offset, length, address, rkey, 0, count)

    def compare_swap(self, offset, address, rkey, compare, swap, count=1):
        return self._atomic(e.IBV_WR_ATOMIC_CMP_AND_SWP, offset, count, rkey, address, compare, swap)

    def fetch_add(self, offset, address, rkey, add, count=1):
        return self._atomic(e.IBV_WR_ATOMIC_FETCH_AND_ADD, offset, count, rkey, address, add, 0)

    def atomic_write(self, offset, address, rkey):
        data = bytes(self._range(offset, WORD))
        self.qp.wr_start()
        self.qp.wr_id, self.qp.wr_flags = self.next_id, e.IBV_SEND_SIGNALED
        self.qp.wr_atomic_write(rkey, address, data)
        self.qp.wr_complete()
        self.next_id += 1
        return dict(id=self.next_id - 1)

    def bind(self, offset, length):
        self._range(offset, length)
        window = MW(self.pd, e.IBV_MW_TYPE_2)
        self.windows.append(window)  # or it would be collected
        rights = e.IBV_ACCESS_REMOTE_READ | e.IBV_ACCESS_REMOTE_WRITE
        request = SendWR(wr_id=self.next_id, opcode=e.IBV_WR_BIND_MW)
        request.set_bind_wr(window, MWBindInfo(self.mr, self.address + offset, length, rights))
        return self._post(self.qp.post_send, [request]) | dict(address=self.address + offset, rkey=request.rkey)

    def poll(self, queue, seconds=60):
        if queue not in self.cqs:
            raise ValueError(f"queue {queue} is not one of {list(self.cqs)}")
        deadline = time.monotonic() + seconds
        while not (completions := self.cqs[queue].poll()[1]):
            if time.monotonic() >= deadline:
                raise TimeoutError(f"no {queue} completion within {seconds} s")
            time.sleep(0.002)  # the driver needs the guest's only processor
        completion = completions[0]
        fields = dict(id=completion.wr_id, status=short_name(e.ibv_wc_status, completion.status))
        if completion.status == e.IBV_WC_SUCCESS:
            fields.update(opcode=short_name(e.ibv_wc_opcode, completion.opcode), length=completion.byte_len)
            if queue == "receive" and completion.wc_flags & e.IBV_WC_WITH_IMM:
                fields.update(immediate=socket.ntohl(completion.imm_data))
            if queue == "receive" and completion.wc_flags & WITH_INVALIDATE:
                fields.update(invalidated=completion.imm_data)
        return fields

    def state(self):
        return dict(state=short_name(e.ibv_qp_state, self.qp.query(e.IBV_QP_STATE)[0].qp_state))

    def counters(self):
        folder = pathlib.Path(f"/sys/class/infiniband/{DEVICE}/ports/{PORT}/hw_counters")
        (folder / "lifespan").write_text("0")  # or readings are reused for some milliseconds
        return {file.name: int(file.read_text()) for file in sorted(folder.iterdir()) if file.name != "lifespan"}

    def _range(self, offset, length):
        if offset + length > len(self.memory):
            raise ValueError(f"{length} bytes at {offset} leave the region of {len(self.memory)}")
        return memoryview(self.memory)[offset:offset + length]

    def _requests(self, kind, offset, length, count, **arguments):
        if not 1 <= count <= QUEUE_DEPTH:
            raise ValueError(f"count {count} is not from 1 to {QUEUE_DEPTH}")
        self._range(offset, count * length)
        return [kind(wr_id=self.next_id + n, num_sge=1,
                     sg=[SGE(self.address + offset + n * length, length, self.mr.lkey)], **arguments)
                for n in range(count)]

    def _rdma(self, opcode, offset, length, address, rkey, immediate, count):
        requests = self._requests(SendWR, offset, length, count, opcode=opcode)
        for n, request in enumerate(requests):
            request.set_wr_rdma(rkey, address + n * length)
            request.imm_data = socket.htonl(immediate)
        return self._post(self.qp.post_send, requests)

    def _atomic(self, opcode, offset, count, *operands):
        requests = self._requests(SendWR, offset, WORD, count, opcode=opcode)
        for request in requests:
            request.set_wr_atomic(*operands)
        return self._post(self.qp.post_send, requests)

    def _post(self, post, requests):
        for request, following in zip(requests, requests[1:]):
            request.next_wr = following
        self.next_id += len(requests)
        post(requests[0])
        return dict(id=requests[0].wr_id)


def parse_argument(word):
    name, _, value = word.partition("=")
    if name in TEXT_ARGUMENTS:
        return name, value
    if not value[:1].isdigit():
        raise ValueError(f"{word} is not NAME=NUMBER")
    return name, int(value, 0)


def answer(peer, line):
    verb, *words = line.split() or [""]
    if verb not in VERBS:
        raise ValueError(f"'{verb}' is not one of {' '.join(VERBS)}")
    if verb != "open" and not peer.qp:
        raise ValueError("open comes first")
    method, arguments = getattr(peer, verb), dict(map(parse_argument, words))
    inspect.signature(method).bind(**arguments)  # names what is missing or unknown
    return " ".join(["ok", *(f"{name}={value}" for name, value in (method(**arguments) or {}).items())])


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.ExitStack() as resources:
            peer = Peer(resources)
            while (line := self.rfile.readline(MAX_LINE)).endswith(b"\n"):
                try:
                    reply = answer(peer, line.decode())
                except Exception as error:  # whatever it is, the client is the one to tell
                    reply = "error " + " ".join(str(error).split())
                self.wfile.write(f"{reply}\n".encode())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    socketserver.ThreadingTCPServer.daemon_threads = True
    socketserver.ThreadingTCPServer.allow_reuse_address = True
    with socketserver.ThreadingTCPServer((sys.argv[1], int(sys.argv[2])), Connection) as server:
        print("listening on port", server.server_address[1], flush=True)
        server.serve_forever()
