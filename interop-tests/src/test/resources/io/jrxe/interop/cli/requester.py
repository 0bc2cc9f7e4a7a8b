"""An RC requester made of scapy and plain UDP sockets.

It prints the port on which it expects replies, reads the "ready" line of `jrxe serve --json` from standard input, and
prints a line for each reply. A reply with a wrong ICRC or QP number ends it.
"""
import json
import socket
import struct
import sys

from scapy.contrib.roce import BTH
from scapy.layers.inet import IP, UDP
from scapy.packet import Raw

HOST = "127.0.0.1"
OWN_QP = 77
SEND_ONLY, WRITE_FIRST, WRITE_LAST, WRITE_ONLY, READ_REQUEST, ATOMIC_ACKNOWLEDGE, FETCH_ADD = 4, 6, 8, 10, 12, 18, 20
IP_MTU_DISCOVER, IP_PMTUDISC_DO = 10, 2
MAX_SEGMENTS = 64


def bound_socket():
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    udp.setsockopt(socket.IPPROTO_IP, IP_MTU_DISCOVER, IP_PMTUDISC_DO)  # so that the kernel sends id 0 with DF
    udp.bind((HOST, 0))
    udp.settimeout(60)
    return udp, udp.getsockname()[1]


def with_icrc(source_port, destination_port, identification, transport):
    ip = IP(src=HOST, dst=HOST, id=identification, flags="DF")
    return bytes(ip / UDP(sport=source_port, dport=destination_port) / transport)[28:]


def send(opcode, psn, body, ack_request=1):
    transport = BTH(opcode=opcode, dqpn=ready["qpn"], psn=psn, ackreq=ack_request) / Raw(body)
    sender.sendto(with_icrc(sender_port, ready["udp_port"], 0, transport), (HOST, ready["udp_port"]))


def receive(label):
    """Prints the next reply, which has an AETH, and returns what follows that."""
    packet, (_, source_port) = receiver.recvfrom(65536)
    bth = BTH(packet)
    bth.icrc = None
    # A socket does not see the IP id, which counts the segments of a batch.
    if not any(with_icrc(source_port, receiver_port, i, bth) == packet for i in range(MAX_SEGMENTS)):
        sys.exit(f"{label}: wrong ICRC in {packet.hex()}")
    if bth.dqpn != OWN_QP:
        sys.exit(f"{label}: sent to QP {bth.dqpn}")
    syndrome, rest = packet[12], packet[16:-4]
    verdict = "ack" if syndrome < 0x20 else f"nak {syndrome:#x}"
    old = f" old {int.from_bytes(rest, 'big')}" if bth.opcode == ATOMIC_ACKNOWLEDGE else ""
    print(f"{label}: opcode {bth.opcode} psn {bth.psn:#x} {verdict}{old}")
    return rest


# Like hardware, it sends from another port than the one on which it receives.
receiver, receiver_port = bound_socket()
sender, sender_port = bound_socket()
print("port", receiver_port, flush=True)
ready = json.loads(input())
address, key = int(ready["addr"], 16), ready["rkey"]
data = bytes(i % 251 for i in range(1500))

send(WRITE_FIRST, 0xFFFFFE, struct.pack(">QII", address, key, len(data)) + data[:1024], ack_request=0)
send(WRITE_LAST, 0xFFFFFF, data[1024:])
receive("write")
send(READ_REQUEST, 0, struct.pack(">QII", address, key, len(data)))
print("read back what was written:", receive("read") + receive("read") == data)
for label, psn in ("fetch-add", 2), ("its duplicate", 2), ("fetch-add", 3):
    send(FETCH_ADD, psn, struct.pack(">QIQQ", address + 4096, key, 5, 0))
    receive(label)
send(SEND_ONLY, 9, b"late")
receive("gap")
send(SEND_ONLY, 4, b"ping")
receive("send")
send(WRITE_ONLY, 5, struct.pack(">QII", address, key ^ 1, 4) + b"none")
receive("wrong key")
