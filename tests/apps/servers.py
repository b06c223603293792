"""HTTP servers on the loopback interface, whose answers the tests write."""

import http.server
import threading

from test_live import LiveTest


def send(request, body, status=200, **headers):
    request.send_response(status)
    for name, value in {"Content-Length": len(body), **headers}.items():
        request.send_header(name, value)
    request.end_headers()
    request.wfile.write(body)


class ServerTest(LiveTest):
    def serve(self, answer, tls=None):
        """The URL, without a path, of a server that gives `answer` each request."""

        def reply(request):
            answer(request)

        methods = {"do_GET": reply, "log_message": lambda *_: None}
        handler = type("Handler", (http.server.BaseHTTPRequestHandler,), methods)
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        server.handle_error = lambda *_: None  # a client may hang up
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"

    def send_file(self, request):
        file = self.root / request.path[1:]
        send(request, *([file.read_bytes()] if file.exists() else [b"", 404]))
