#!/usr/bin/python3
"""Run on h1 of a lab of three hosts with two NICs each. Prints what its sockets show."""

import errno
import socket
import subprocess
import sys
from collections.abc import Callable

PORT = 5000


def outcome(call: Callable[[], object]) -> object:
    try:
        return call()
    except OSError as error:
        return errno.errorcode[error.errno]


def serve(address: str) -> None:
    """Tells each client what the server sees, on TCP, and sends a datagram back with its source."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    listener = socket.create_server((address, PORT), family=family, dualstack_ipv6=family == socket.AF_INET6)
    print(listener.getsockname()[0], flush=True)
    while True:
        client, peer = listener.accept()
        with client:
            client.sendall(f"{socket.gethostname()} at {client.getsockname()[0]} sees {peer[0]}".encode())


def echo() -> None:
    server = socket.socket(type=socket.SOCK_DGRAM)
    server.bind(("", PORT))
    print(server.getsockname()[0], flush=True)
    source = server.recvfrom(100)[1]
    server.sendto(source[0].encode(), source)


def start(host: str, *words: str) -> subprocess.Popen[str]:
    server = subprocess.Popen(["jrxe", "on", host, "--", sys.argv[0], *words], stdout=subprocess.PIPE, text=True)
    assert server.stdout
    print(f"{host} is bound to {server.stdout.readline().strip()}")
    return server


def ask(address: str, source: str | None = None) -> str:
    with socket.create_connection((address, PORT), source_address=(source, 0) if source else None) as client:
        ends = f"{client.getsockname()[0]} to {client.getpeername()[0]}"
        return f"{ends}: {client.recv(100).decode()}"


def main() -> None:
    servers = [start("h2", "serve", "0.0.0.0"), start("h3", "serve", "::")]
    for address in ["h2", "10.1.0.2", "10.1.0.3", "10.0.0.1", "127.0.0.1", "10.0.0.9"]:
        print(address, "->", outcome(lambda: ask(address)))
    print("chosen source ->", ask("10.0.0.2", "10.1.0.1"))
    print("another's address ->", outcome(lambda: socket.create_server(("10.0.0.2", 0))))

    servers.append(start("h1", "serve", "127.0.0.1"))
    print("loopback ->", ask("127.0.0.1"))
    print("loopback from outside ->", outcome(lambda: ask("10.0.0.1")) in ("ECONNRESET", "ENOTCONN"))
    print("port in use ->", outcome(lambda: socket.create_server(("", PORT))))

    servers.append(start("h2", "echo"))
    client = socket.socket(type=socket.SOCK_DGRAM)
    client.sendto(b"?", ("h2", PORT))
    print("datagram ->", client.recvfrom(100))
    print("names ->", socket.gethostbyaddr("10.1.0.3")[0], socket.getnameinfo(("10.0.0.2", 0), 0)[0], socket.getfqdn())
    print("interfaces ->", socket.if_nameindex())
    for server in servers:
        server.kill()


if sys.argv[1:2] == ["serve"]:
    serve(sys.argv[2])
elif sys.argv[1:] == ["echo"]:
    echo()
else:
    main()
