"""Prints "right N" or "wrong N" for the ICRC of each RoCEv2 frame N of a capture."""
import struct
import sys
import zlib

try:
    from scapy.contrib.roce import BTH
    from scapy.layers.inet import UDP
    from scapy.layers.inet6 import IPv6
    from scapy.utils import PcapReader
except ImportError:
    sys.exit(3)

ROCE_PORT = 4791


def ipv6_icrc(ip):
    """Scapy 2.5 computes no ICRC under IPv6, so it only dissects and rebuilds here."""
    masked = ip.copy()
    masked.tc, masked.fl, masked.hlim = 0xFF, 0xFFFFF, 0xFF
    masked[UDP].chksum = 0xFFFF
    masked[BTH].fecn, masked[BTH].becn, masked[BTH].resv6 = 1, 1, 0x3F
    through_icrc = bytes(masked)[:40 + ip.plen]
    return struct.pack("<I", zlib.crc32(b"\xff" * 8 + through_icrc[:-4]))


def is_right(udp):
    if BTH not in udp:
        return False
    ip = udp.underlayer
    expected = ipv6_icrc(ip) if isinstance(ip, IPv6) else udp[BTH].compute_icrc(b"")
    return struct.pack("!I", udp[BTH].icrc) == expected


with PcapReader(sys.argv[1]) as frames:
    for number, frame in enumerate(frames, 1):
        if UDP in frame and frame[UDP].dport == ROCE_PORT:
            print("right" if is_right(frame[UDP]) else "wrong", number)
