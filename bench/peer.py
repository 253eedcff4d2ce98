"""Runs a DocETL pipeline, and lets it reach nothing but loopback. Arguments: the pipeline's file, and its threads."""

import socket
import sys

resolve, connect = socket.getaddrinfo, socket.socket.connect


def on_loopback(host):
    if host not in ("127.0.0.1", "::1", "localhost"):
        raise OSError(f"The benchmark reaches only loopback, and not {host}.")
    return host


socket.getaddrinfo = lambda host, *rest, **named: resolve(on_loopback(host), *rest, **named)
socket.socket.connect = lambda self, address: connect(self, (on_loopback(address[0]), *address[1:]))

from docetl.runner import DSLRunner

DSLRunner.from_yaml(sys.argv[1], max_threads=int(sys.argv[2])).load_run_save()
