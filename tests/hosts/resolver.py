"""A name server on loopback that knows one name's SRV records.

usage: resolver.py NAME PRIORITY:PORT:TARGET...
"""
import socket
import struct
import sys

SRV, INTERNET, NO_SUCH_NAME = 33, 1, 3
TO_THE_QUESTION = b"\xc0\x0c"


def encode(name):
    return b"".join(bytes([len(label)]) + label.encode() for label in name.split(".")) + b"\0"


def record(text):
    priority, port, target = text.split(":")
    data = struct.pack(">3H", int(priority), 0, int(port)) + encode(target)
    return TO_THE_QUESTION + struct.pack(">2HIH", SRV, INTERNET, 60, len(data)) + data


with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as server:
    server.bind(("127.0.0.1", 53))
    print("ready", flush=True)
    while True:
        query, sender = server.recvfrom(512)
        question = query[12:query.index(b"\0", 12) + 5]
        known = question == encode(sys.argv[1]) + struct.pack(">2H", SRV, INTERNET)
        answers = [record(text) for text in sys.argv[2:] if known]
        header = struct.pack(">5H", 0x8180 | (0 if known else NO_SUCH_NAME), 1, len(answers), 0, 0)
        server.sendto(query[:2] + header + question + b"".join(answers), sender)
